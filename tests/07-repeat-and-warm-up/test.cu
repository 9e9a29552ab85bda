#include "common/arrays.h"
#include "tests/lessons/timers.cuh"

// The timers are in the lesson's main.cu, so take it whole.
#define print_ok(n) return 0
#define main lesson_main
#include "main.cu"
#undef main

TEST_STRIDING_KERNEL()

TEST_CASE("each timer runs the work once and waits, and cold_time first fills the cache") {
    check_kernel_timers(queued_time, cold_time, launch_add);
}
