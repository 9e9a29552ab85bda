#pragma once

#include "common/check.cuh"

constexpr int side = 32;  // A block looks after a square of side x side elements.

// `in` has `rows` rows of `columns` elements, one row after another. Its rows become out's columns.
__global__ void transpose(const float* in, float* out, size_t rows, size_t columns) {
    const size_t left = size_t{blockIdx.x} * side, top = size_t{blockIdx.y} * side;
    const unsigned x = threadIdx.x, y = threadIdx.y;
    if (top + y < rows && left + x < columns) {
        out[(left + x) * rows + top + y] = in[(top + y) * columns + left + x];
    }
}

inline unsigned squares_in(size_t length) { return (length + side - 1) / side; }

// Both arrays are in the GPU's memory.
inline void launch_transpose(const float* in, float* out, size_t rows, size_t columns) {
    const dim3 blocks(squares_in(columns), squares_in(rows));
    const dim3 threads(side, side);
    transpose<<<blocks, threads>>>(in, out, rows, columns);
    CUDA_CHECK(cudaGetLastError());
}
