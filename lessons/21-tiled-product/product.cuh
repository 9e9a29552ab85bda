#pragma once

#include "common/check.cuh"

// A view of an array in the GPU's memory, one row after another.
struct Matrix {
    float* data;
    int rows, columns;

    __device__ bool has(int row, int column) const { return row < rows && column < columns; }
    __device__ float& at(int row, int column) const { return data[size_t(row) * columns + column]; }
    // Zeros beyond the edges add nothing to a sum.
    __device__ float or_zero(int row, int column) const {
        return has(row, column) ? at(row, column) : 0;
    }
};

constexpr int threads = 32;    // A block has threads x threads of them,
constexpr int side = threads;  // and looks after a square of c with this side.

// c = a * b
__global__ void product(Matrix a, Matrix b, Matrix c) {
    const int x = threadIdx.x, y = threadIdx.y;
    const int left = blockIdx.x * side, top = blockIdx.y * side;
    __shared__ float from_a[side][side], from_b[side][side];
    float sum = 0;
    for (int base = 0; base < a.columns; base += side) {
        from_a[y][x] = a.or_zero(top + y, base + x);
        from_b[y][x] = b.or_zero(base + y, left + x);
        __syncthreads();  // The tiles are full.
        for (int k = 0; k < side; k++) sum += from_a[y][k] * from_b[k][x];
        __syncthreads();  // All threads have finished with them.
    }
    if (c.has(top + y, left + x)) c.at(top + y, left + x) = sum;
}

inline void launch_product(Matrix a, Matrix b, Matrix c) {
    const dim3 blocks((c.columns + side - 1) / side, (c.rows + side - 1) / side);
    product<<<blocks, dim3(threads, threads)>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
