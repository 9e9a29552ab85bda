#pragma once

#include "common/model.cuh"

using bf16 = __nv_bfloat16;

// Every lane gets the sum of all 32 lanes' values.
__device__ inline float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2) {
        value += __shfl_xor_sync(0xffffffff, value, offset);
    }
    return value;
}

// Elements k and k + 1 of a vector or a row, as floats.
__device__ inline float2 load2(const float* row, int k) { return *(const float2*)&row[k]; }
__device__ inline float2 load2(const bf16* row, int k) {
    return __bfloat1622float2(*(const __nv_bfloat162*)&row[k]);
}

// Two kinds of input for a matrix. `scale` gets the sum of this lane's squares.
struct Plain {
    const float* x;
    __device__ float2 gain(int) const { return {1, 1}; }
    __device__ float scale(float) const { return 1; }
};
struct Normed {
    const float* x;
    const bf16* gains;
    float epsilon;
    __device__ float2 gain(int k) const { return load2(gains, k); }
    __device__ float scale(float squares) const {
        return rsqrtf(warp_sum(squares) * (1.0F / hidden_size) + epsilon);
    }
};

constexpr int matvec_warps = 2, matvec_threads = 32 * matvec_warps;

// Each warp multiplies a pair of neighbouring rows by x, and hands the two results to the epilogue.
template <int columns, class Input, class Epilogue>
__global__ void __launch_bounds__(matvec_threads, 1)
    matvec(const bf16* weights, int pairs, Input input, Epilogue epilogue) {
    cudaTriggerProgrammaticLaunchCompletion();
    const int pair = blockIdx.x * matvec_warps + threadIdx.x / 32, lane_id = threadIdx.x % 32;
    if (pair >= pairs) return;
    const bf16* upper = weights + size_t(2 * pair) * columns;
    const bf16* lower = upper + columns;
    constexpr int passes = (columns + 63) / 64;

    // No kernel writes the weights, so they can be fetched while the previous one is still running.
    float2 a[passes], b[passes], gains[passes];
#pragma unroll
    for (int pass = 0; pass < passes; pass++) {
        const int k = min(64 * pass + 2 * lane_id, columns - 2);
        a[pass] = load2(upper, k), b[pass] = load2(lower, k), gains[pass] = input.gain(k);
    }
    if constexpr (requires { epilogue.prepare(pair); }) epilogue.prepare(pair);
    cudaGridDependencySynchronize();

    float2 dots{0, 0};
    float squares = 0;
#pragma unroll
    for (int pass = 0; pass < passes; pass++) {
        const int k = 64 * pass + 2 * lane_id;
        if (k >= columns) break;
        float2 v = load2(input.x, k);
        squares += v.x * v.x + v.y * v.y;
        v = {v.x * gains[pass].x, v.y * gains[pass].y};
        dots.x = dots.x + a[pass].x * v.x + a[pass].y * v.y;
        dots.y = dots.y + b[pass].x * v.x + b[pass].y * v.y;
    }
    const float scale = input.scale(squares);
    dots = {warp_sum(dots.x) * scale, warp_sum(dots.y) * scale};
    if (lane_id == 0) epilogue(pair, dots);
}
