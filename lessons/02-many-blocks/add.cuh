#pragma once

#include "common/check.cuh"

constexpr unsigned block_size = 1024;

// A kernel: every thread on the GPU runs this function, and each adds a different element.
__global__ void add(const float* a, const float* b, float* c, size_t n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

// Enough blocks for a thread an element: n / block_size, rounded up.
inline size_t block_count(size_t n) { return (n + block_size - 1) / block_size; }

// Starts the kernel on arrays that are in the GPU's memory.
inline void launch_add(const float* a, const float* b, float* c, size_t n) {
    add<<<block_count(n), block_size>>>(a, b, c, n);
    CUDA_CHECK(cudaGetLastError());
}
