// The files that run instructions, as one unit. It is optimised more than all.cpp.
#include "arithmetic.cpp"
#include "bits.cpp"
#include "block.cpp"
#include "collectives.cpp"
#include "comparisons.cpp"
#include "control.cpp"
#include "conversions.cpp"
#include "loads.cpp"
