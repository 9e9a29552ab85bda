// This folder as one unit, which compiles much sooner than its files one by one.
#include "fibers.cpp"
#include "heap.cpp"
#include "libc.cpp"
#include "observers/trace_file.cpp"
#include "printf.cpp"
#include "signals.cpp"
#include "sites.cpp"
#include "undefined.cpp"
