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

constexpr int threads = 16;    // A block has threads x threads of them,
constexpr int side = threads;  // and looks after a square of c with this side.
constexpr int depth = 8;       // How many columns of a, and rows of b, a tile holds.

// c = a * b
__global__ void product(Matrix a, Matrix b, Matrix c) {
    const int x = threadIdx.x, y = threadIdx.y;
    const int left = blockIdx.x * side, top = blockIdx.y * side;
    __shared__ float from_a[depth][side + 4], from_b[depth][side];  // a's is turned, and padded.
    float sum = 0;
    for (int base = 0; base < a.columns; base += depth) {
        for (int i = y * threads + x; i < side * depth; i += threads * threads) {
            from_a[i % depth][i / depth] = a.or_zero(top + i / depth, base + i % depth);
            from_b[i / side][i % side] = b.or_zero(base + i / side, left + i % side);
        }
        __syncthreads();  // The tiles are full.
        for (int k = 0; k < depth; k++) sum += from_a[k][y] * from_b[k][x];
        __syncthreads();  // All threads have finished with them.
    }
    if (c.has(top + y, left + x)) c.at(top + y, left + x) = sum;
}

inline void launch_product(Matrix a, Matrix b, Matrix c) {
    const dim3 blocks((c.columns + side - 1) / side, (c.rows + side - 1) / side);
    product<<<blocks, dim3(threads, threads)>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
