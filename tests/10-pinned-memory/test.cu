#include "add.cuh"
#include "tests/lessons/striding.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("round_trip brings the sum back to the host") {
    check_add(Place::pinned, through_gpu<Arrays>(round_trip));
}
