// Checks for queued_time and cold_time, which lesson 07 writes and common/ then holds. Include this
// before them, since it watches their calls of cudaMemset.
#pragma once

#include "common/timers.cuh"
#include "tests/lessons/striding.cuh"

inline size_t bytes_set = 0;
#define cudaMemset(array, value, bytes) (bytes_set += (bytes), cudaMemset(array, value, bytes))

inline void check_kernel_timers(Timer queued, Timer cold, Add launch) {
    for (const Timer timer : {queued, cold}) {
        const Problem problem(Place::pinned, 1025);
        int runs = 0;
        const double us = timer([&] {
            launch(problem.a.data(), problem.b.data(), problem.c.data(), 1025);
            runs++;
        });
        CHECK(us > 0);
        CHECK(runs == 1);
        problem.check();
    }
    cudaDeviceProp device{};
    CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
    bytes_set = 0;
    cold([&] { CHECK(bytes_set >= device.l2CacheSize); });
}
