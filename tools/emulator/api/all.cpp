// This folder as one unit, which compiles much sooner than its files one by one.
#include "copies.cpp"
#include "device.cpp"
#include "errors.cpp"
#include "kernels.cpp"
#include "launch.cpp"
#include "memory.cpp"
#include "streams.cpp"
