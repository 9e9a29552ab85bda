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

// out = x over its root mean square, times the gain. One warp does it.
__global__ void rmsnorm(const float* x, const bf16* gain, float epsilon, float* out) {
    float squares = 0;
    for (int k = threadIdx.x; k < hidden_size; k += 32) squares += x[k] * x[k];
    const float scale = rsqrtf(warp_sum(squares) * (1.0F / hidden_size) + epsilon);
    for (int k = threadIdx.x; k < hidden_size; k += 32) out[k] = x[k] * scale * float(gain[k]);
}

constexpr int matvec_warps = 2, matvec_threads = 32 * matvec_warps;

// y = weights * x. Each warp takes a pair of neighbouring rows. `columns` is even.
template <int columns>
__global__ void __launch_bounds__(matvec_threads, 1)
    matvec(const bf16* weights, int pairs, const float* x, float* y) {
    const int pair = blockIdx.x * matvec_warps + threadIdx.x / 32, lane_id = threadIdx.x % 32;
    if (pair >= pairs) return;
    const bf16* upper = weights + size_t(2 * pair) * columns;
    const bf16* lower = upper + columns;
    constexpr int passes = (columns + 63) / 64;

    float2 dots{0, 0};
#pragma unroll
    for (int pass = 0; pass < passes; pass++) {
        const int k = 64 * pass + 2 * lane_id;
        if (k >= columns) break;
        const float2 a = load2(upper, k), b = load2(lower, k);
        float2 v = load2(x, k);
        dots.x = dots.x + a.x * v.x + a.y * v.y;
        dots.y = dots.y + b.x * v.x + b.y * v.y;
    }
    dots = {warp_sum(dots.x), warp_sum(dots.y)};
    if (lane_id == 0) reinterpret_cast<float2*>(y)[pair] = dots;
}
