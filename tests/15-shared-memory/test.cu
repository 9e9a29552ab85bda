#include "sum.cuh"
#include "tests/lessons/part_two.cuh"

TEST_CASE("launch_sum is right for every size and alignment") { check_sum(launch_sum); }
