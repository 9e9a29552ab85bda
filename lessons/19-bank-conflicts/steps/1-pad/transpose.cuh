#pragma once

#include "common/check.cuh"

constexpr int side = 32;  // A block looks after a square of side x side elements.
constexpr int rows_at_once = 8;

// `in` has `rows` rows of `columns` elements, one row after another. Its rows become out's columns.
__global__ void transpose(const float* in, float* out, size_t rows, size_t columns) {
    const size_t left = size_t{blockIdx.x} * side, top = size_t{blockIdx.y} * side;
    const unsigned x = threadIdx.x;
    __shared__ float tile[side][side + 1];  // The spare column moves each row on by one bank.
    for (int k = 0; k < side; k += rows_at_once) {
        const unsigned y = threadIdx.y + k;
        tile[y][x] = top + y < rows && left + x < columns ? in[(top + y) * columns + left + x] : 0;
    }
    __syncthreads();  // No thread goes on until the tile is full.
    for (int k = 0; k < side; k += rows_at_once) {
        const unsigned y = threadIdx.y + k;
        if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
    }
}

inline unsigned squares_in(size_t length) { return (length + side - 1) / side; }

// Both arrays are in the GPU's memory.
inline void launch_transpose(const float* in, float* out, size_t rows, size_t columns) {
    const dim3 blocks(squares_in(columns), squares_in(rows));
    const dim3 threads(side, rows_at_once);
    transpose<<<blocks, threads>>>(in, out, rows, columns);
    CUDA_CHECK(cudaGetLastError());
}
