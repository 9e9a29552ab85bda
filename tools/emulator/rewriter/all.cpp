// This folder as one unit, which compiles much sooner than its files one by one.
#include "declarations.cpp"
#include "editor.cpp"
#include "launches.cpp"
#include "lexer.cpp"
#include "rewriter.cpp"
#include "unsupported.cpp"
