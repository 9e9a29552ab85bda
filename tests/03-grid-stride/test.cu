#include "add.cuh"
#include "tests/lessons/striding.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("each element is added once, which shows when c is a itself") {
    const size_t n = 1'000'003;
    const Problem problem(Place::device, n);
    float* c = problem.c.data();
    CUDA_CHECK(cudaMemcpy(c, problem.a.data(), n * sizeof(float), cudaMemcpyDeviceToDevice));
    launch_add(c, problem.b.data(), c, n);
    problem.check();
}

TEST_CASE("the grid follows the device, so the loop really strides") {
    cudaDeviceProp device{};
    CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
    CHECK(block_count(size_t{1} << 40) == 2 * device.multiProcessorCount);
    CHECK(block_count(1'000'000) * block_size < 1'000'000);
    CHECK(block_count(1) == 1);
}
