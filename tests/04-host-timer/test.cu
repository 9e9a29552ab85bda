#include "add.cuh"
#include "tests/lessons/striding.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("once the host has waited, the result is there without a copy") {
    const auto launch_and_wait = [](const float* a, const float* b, float* c, size_t n) {
        launch_add(a, b, c, n);
        CUDA_CHECK(cudaDeviceSynchronize());
    };
    check_add(Place::pinned, launch_and_wait, 1025);
}
