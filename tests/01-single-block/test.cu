#include "add.cuh"
#include "tests/lessons/checks.cuh"

TEST_CASE("launch_add adds every element, up to a full block") {
    check_add(Place::device, launch_add, 1024);
}
