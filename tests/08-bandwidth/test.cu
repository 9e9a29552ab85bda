#include "lessons/08-bandwidth/add.cuh"
#include "tests/lessons/striding.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("the CPU's loop is right on one core and on all") {
    for (const bool all_cores : {false, true}) {
        check_add(Place::pageable, [=](const float* a, const float* b, float* c, size_t n) {
            add_on_cpu(a, b, c, n, all_cores);
        });
    }
}
