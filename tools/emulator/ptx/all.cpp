// This folder as one unit, which compiles much sooner than its files one by one.
#include "joining.cpp"
#include "layout.cpp"
#include "parser.cpp"
