#include "softmax.cuh"
#include "tests/lessons/softmax_checks.cuh"

TEST_CASE("launch_softmax is right for every length and alignment") {
    check_softmax(launch_softmax);
}
