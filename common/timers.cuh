// The two stopwatches that lessons 04 and 05 write by hand. Both give microseconds.
#pragma once

#include <chrono>
#include <functional>

#include "common/check.cuh"
#include "common/report.cuh"

using Work = std::function<void()>;
using Timer = double (*)(const Work&);

// The host's clock, for work that is finished when it returns.
inline double host_time(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return microseconds(std::chrono::steady_clock::now() - start);
}

inline size_t event_timings = 0;  // How many there have been.

// The GPU's clock, for work that is only queued when it returns.
inline double event_time(const Work& work) {
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    CUDA_CHECK(cudaEventCreate(&start));
    CUDA_CHECK(cudaEventCreate(&stop));
    CUDA_CHECK(cudaEventRecord(start));
    work();
    CUDA_CHECK(cudaEventRecord(stop));
    CUDA_CHECK(cudaEventSynchronize(stop));
    float ms = 0;
    CUDA_CHECK(cudaEventElapsedTime(&ms, start, stop));
    CUDA_CHECK(cudaEventDestroy(start));
    CUDA_CHECK(cudaEventDestroy(stop));
    event_timings++;
    return 1000.0 * ms;
}
