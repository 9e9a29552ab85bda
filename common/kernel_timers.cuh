// The two timers for kernels that lesson 07 writes by hand.
#pragma once

#include "common/timers.cuh"

static __global__ void spin(long long ticks) {
    const long long start = clock64();
    while (clock64() - start < ticks) continue;
}

// Keeps the GPU busy until the events and the work are all queued, so it never waits for the host.
inline double queued_time(const Work& work) {
    spin<<<1, 1>>>(200'000);
    CUDA_CHECK(cudaGetLastError());
    return event_time(work);
}

// Also pushes the arrays out of the GPU's cache first, by filling it with something else.
inline double cold_time(const Work& work) {
    int cache_bytes;
    CUDA_CHECK(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
    void* junk;
    CUDA_CHECK(cudaMalloc(&junk, cache_bytes));
    CUDA_CHECK(cudaMemset(junk, 0, cache_bytes));
    const double us = queued_time(work);
    CUDA_CHECK(cudaFree(junk));
    return us;
}
