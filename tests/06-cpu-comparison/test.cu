#include "add.cuh"
#include "tests/lessons/striding.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("round_trip brings the sum back to the host") {
    check_add(Place::pageable, through_gpu<Arrays>(round_trip));
}

TEST_CASE("the CPU's loop gives the same sum") { check_add(Place::pageable, add_on_cpu); }
