#include "tests/lessons/striding.cuh"

// The timers are in the lesson's main.cu. Take it whole, and watch its calls of cudaMemset.
static size_t bytes_set = 0;
#define cudaMemset(array, value, bytes) (bytes_set += (bytes), cudaMemset(array, value, bytes))
#define main lesson_main
#include "lessons/07-repeat-and-warm-up/main.cu"
#undef main

TEST_STRIDING_KERNEL()

TEST_CASE("repeat drops the warm-up, and returns the median of the other samples") {
    static int calls = 0;
    const Timer counting = [](const Work&) { return static_cast<double>(calls++); };
    const double median = repeat("samples 1, 2, 3...", counting, [] {});
    CHECK(calls >= 4);
    CHECK(median == calls / 2.0);
}

TEST_CASE("each timer runs the work once, and waits for it") {
    for (const Timer timer : {queued_time, cold_time}) {
        const Problem problem(Place::pinned, 1025);
        int runs = 0;
        const double us = timer([&] {
            launch_add(problem.a.data(), problem.b.data(), problem.c.data(), 1025);
            runs++;
        });
        CHECK(us > 0);
        CHECK(runs == 1);
        problem.check();
    }
}

TEST_CASE("cold_time overwrites as much as the cache holds, before the work") {
    cudaDeviceProp device{};
    CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
    bytes_set = 0;
    cold_time([&] { CHECK(bytes_set >= device.l2CacheSize); });
}
