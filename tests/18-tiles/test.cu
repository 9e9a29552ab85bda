#include "tests/lessons/part_two.cuh"
#include "transpose.cuh"

TEST_CASE("launch_transpose is right for every size and alignment") {
    check_transpose(launch_transpose);
}
