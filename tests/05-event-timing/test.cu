#include "add.cuh"
#include "tests/lessons/striding.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("an event recorded after launch_add is reached only when the result is there") {
    cudaEvent_t stop = nullptr;
    CUDA_CHECK(cudaEventCreate(&stop));
    const auto launch_and_wait = [stop](const float* a, const float* b, float* c, size_t n) {
        launch_add(a, b, c, n);
        CUDA_CHECK(cudaEventRecord(stop));
        CUDA_CHECK(cudaEventSynchronize(stop));
    };
    check_add(Place::pinned, launch_and_wait, 1025);
    CUDA_CHECK(cudaEventDestroy(stop));
}
