// A token takes at least as long as reading the weights once. So halve them: keep each as an 8-bit
// integer, with one float for each row, such that weight[row][k] is about scales[row] *
// small[row][k].
//
// First write `quantize`. A row's scale is its largest absolute value over 127, and each small
// weight is the nearest whole number. A row of zeros has small weights of 0.
//
// Then write `matvec_int8`: y[row] is scales[row] times the sum of small[row][k] * x[k].
//
// Matrices are row-major, and `columns` is a multiple of 4.

#include <cuda_bf16.h>

#include <cstdint>

#include "common/check.cuh"

using bf16 = __nv_bfloat16;

// Every lane gets the sum, or the largest, of all 32 lanes' values.
__device__ float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_xor_sync(0xffffffff, value, offset);
    return value;
}
__device__ float warp_max(float value) {
    for (int offset = 16; offset > 0; offset /= 2)
        value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, offset));
    return value;
}

// In both kernels, each row has a block of one warp.
__global__ void quantize(const bf16* weights, int8_t* small, float* scales, int columns) {
    weights += size_t{blockIdx.x} * columns;
    small += size_t{blockIdx.x} * columns;
    // YOUR CODE: write this row's scale, and its small weights.
    float largest = 0;
    for (int k = threadIdx.x; k < columns; k += 32) {
        largest = fmaxf(largest, fabsf(float(weights[k])));
    }
    const float scale = warp_max(largest) / 127;
    if (threadIdx.x == 0) scales[blockIdx.x] = scale;
    for (int k = threadIdx.x; k < columns; k += 32) {
        small[k] = int8_t(roundf(float(weights[k]) * (1 / fmaxf(scale, 1e-30F))));
    }
    // END OF YOUR CODE
}

__global__ void matvec_int8(const int8_t* small, const float* scales, const float* x, float* y,
                            int columns) {
    small += size_t{blockIdx.x} * columns;
    // YOUR CODE: write this row's result.
    float dot = 0;
    for (int k = threadIdx.x; k < columns; k += 32) dot += float(small[k]) * x[k];
    dot = warp_sum(dot);
    if (threadIdx.x == 0) y[blockIdx.x] = scales[blockIdx.x] * dot;
    // END OF YOUR CODE
}

// The arrays start where cudaMalloc put them. `./course chat --exercise` calls these two.
extern "C" void launch_quantize(const bf16* weights, int8_t* small, float* scales, int rows,
                                int columns) {
    quantize<<<rows, 32>>>(weights, small, scales, columns);
    CUDA_CHECK(cudaGetLastError());
}
extern "C" void launch_matvec_int8(const int8_t* small, const float* scales, const float* x,
                                   float* y, int rows, int columns) {
    matvec_int8<<<rows, 32>>>(small, scales, x, y, columns);
    CUDA_CHECK(cudaGetLastError());
}
