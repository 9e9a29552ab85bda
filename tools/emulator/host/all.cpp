// This folder as one unit, which compiles much sooner than its files one by one.
#include "clocks.cpp"
#include "files.cpp"
#include "heap.cpp"
#include "openmp.cpp"
#include "signals.cpp"
