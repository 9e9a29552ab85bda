#pragma once

#include "common/check.cuh"

// A view of an array in the GPU's memory, one row after another.
struct Matrix {
    float* data;
    int rows, columns;

    __device__ bool has(int row, int column) const { return row < rows && column < columns; }
    __device__ float& at(int row, int column) const { return data[size_t(row) * columns + column]; }
};

constexpr int threads = 32;    // A block has threads x threads of them,
constexpr int side = threads;  // and looks after a square of c with this side.

// c = a * b
__global__ void product(Matrix a, Matrix b, Matrix c) {
    const int x = threadIdx.x, y = threadIdx.y;
    const int left = blockIdx.x * side, top = blockIdx.y * side;
    if (!c.has(top + y, left + x)) return;
    float sum = 0;
    for (int k = 0; k < a.columns; k++) sum += a.at(top + y, k) * b.at(k, left + x);
    c.at(top + y, left + x) = sum;
}

inline void launch_product(Matrix a, Matrix b, Matrix c) {
    const dim3 blocks((c.columns + side - 1) / side, (c.rows + side - 1) / side);
    product<<<blocks, dim3(threads, threads)>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
