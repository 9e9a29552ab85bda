#pragma once

#include "common/check.cuh"

// A kernel: every thread on the GPU runs this function, and each adds a different element.
__global__ void add(const float* a, const float* b, float* c) {
    const unsigned i = threadIdx.x;
    c[i] = a[i] + b[i];
}

// Starts the kernel on arrays that are in the GPU's memory.
inline void launch_add(const float* a, const float* b, float* c, size_t n) {
    if (n > 1024) std::puts("A block holds at most 1,024 threads. Lesson 02 uses many blocks.");
    add<<<1, n>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
