#include "add.cuh"
#include "tests/lessons/checks.cuh"

TEST_CASE("launch_add adds every element and no more") { check_add(Place::device, launch_add); }

TEST_CASE("the block count is rounded up, and no further") {
    CHECK(block_size == 1024);
    CHECK(block_count(1) == 1);
    CHECK(block_count(1024) == 1);
    CHECK(block_count(1025) == 2);
    CHECK(block_count(1'000'000) == 977);
}
