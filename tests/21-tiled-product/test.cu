#include "product.cuh"
#include "tests/lessons/part_two.cuh"

TEST_CASE("launch_product is right for every size and alignment") { check_product(launch_product); }
