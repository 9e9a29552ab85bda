// Kernels of machine learning, as people first write them.
#pragma once

#include <cuda_fp16.h>

#include "kernels.cuh"

template <bool is_max>
__device__ float over_warp(float x) {
    for (int step = 16; step > 0; step /= 2) {
        const float other = __shfl_xor_sync(~0U, x, step);
        x = is_max ? fmaxf(x, other) : x + other;
    }
    return x;
}

template <bool is_max>
__device__ float over_block(float x) {
    __shared__ float parts[32];
    x = over_warp<is_max>(x);
    __syncthreads();
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = x;
    __syncthreads();
    return over_warp<is_max>(threadIdx.x % 32 < blockDim.x / 32 ? parts[threadIdx.x % 32] : 0);
}

// `team` threads share a row: 1, a warp, or a block of 256.
template <int team>
__global__ void softmax(const float* in, float* out, int n) {
    const int row = int(INDEX / team) * n, first = int(INDEX % team);
    float most = 0, sum = 0;
    for (int i = first; i < n; i += team) most = fmaxf(most, in[row + i]);
    most = team == 1 ? most : team == 32 ? over_warp<true>(most) : over_block<true>(most);
    for (int i = first; i < n; i += team) sum += expf(in[row + i] - most);
    sum = team == 1 ? sum : team == 32 ? over_warp<false>(sum) : over_block<false>(sum);
    for (int i = first; i < n; i += team) out[row + i] = expf(in[row + i] - most) / sum;
}

__global__ void layer_norm(const float* in, const float* scale, float* out, unsigned n) {
    const unsigned row = blockIdx.x * n;
    float sum = 0, squares = 0;
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x) sum += in[row + i];
    const float mean = over_block<false>(sum) / float(n);
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x)
        squares += (in[row + i] - mean) * (in[row + i] - mean);
    const float inverse = rsqrtf(over_block<false>(squares) / float(n) + 1e-5F);
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x)
        out[row + i] = (in[row + i] - mean) * inverse * scale[i];
}

template <class Real>
__global__ void gelu(const float* in, float* out) {
    const float x = in[INDEX];
    out[INDEX] = Real(0.5) * x * (1 + tanh(Real(0.7978845608) * (x + Real(0.044715) * x * x * x)));
}

__global__ void silu_halves(const half* in, half* out) {
    const float x = __half2float(in[INDEX]);
    out[INDEX] = __float2half(x / (1 + expf(-x)));
}

__global__ void adam(const float* gradient, float* weight, float* moments, float step) {
    const unsigned i = INDEX, j = i + gridDim.x * blockDim.x;
    const float g = gradient[i] + 1;
    moments[i] = 0.9F * moments[i] + 0.1F * g;
    moments[j] = 0.99F * fabsf(moments[j]) + 0.01F * g * g;
    const float mean = moments[i] / (1 - powf(0.9F, step));
    weight[i] -= 1e-3F * mean / (sqrtf(moments[j] / (1 - powf(0.99F, step))) + 1e-8F);
}

__global__ void rotate_pairs(const float2* in, float2* out, int width) {
    const int position = int(INDEX) / width, pair = int(INDEX) % width;
    const float angle = float(position) * powf(1e4F, -float(pair) / float(width));
    const float2 x = in[INDEX];
    out[INDEX] = {x.x * cosf(angle) - x.y * sinf(angle), x.x * sinf(angle) + x.y * cosf(angle)};
}

__global__ void embed(const float* table, const int* tokens, float* out, unsigned width) {
    out[INDEX] = table[tokens[INDEX / width] % 30'000 * width + INDEX % width];
}

template <class Weight>
__global__ void matrix_vector(const Weight* matrix, const float* x, float* y, unsigned n) {
    const unsigned row = INDEX / 32;
    float sum = 0;
    for (unsigned k = threadIdx.x % 32; k < n; k += 32) sum += float(matrix[row * n + k]) * x[k];
    sum = over_warp<false>(sum);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void causal_scores(const float* q, const float* k, float* out, unsigned n, unsigned d) {
    const unsigned query = INDEX / n, key = INDEX % n;
    if (key > query) return;
    float dot = 0;
    for (unsigned i = 0; i < d; i++) dot += q[query * d + i] * k[key * d + i];
    out[INDEX] = dot / sqrtf(float(d));
}

// Each thread has one query, and keeps its softmax up to date over tiles of keys.
__global__ void attention(const float* in, float* out, int n) {
    constexpr int d = 32;
    __shared__ float keys[32][d], values[32][d];
    float query[d], sums[d] = {}, most = 0, total = 0;
    for (int i = 0; i < d; i++) query[i] = in[INDEX * d + i];
    for (int base = 0; base < n; base += 32) {
        __syncthreads();
        for (unsigned i = threadIdx.x; i < 32 * d; i += blockDim.x) {
            keys[i / d][i % d] = in[base * d + i];
            values[i / d][i % d] = in[(n + base) * d + i];
        }
        __syncthreads();
        for (int j = 0; j < 32; j++) {
            float dot = 0;
            for (int i = 0; i < d; i++) dot += query[i] * keys[j][i];
            const float next = fmaxf(most, dot), old = __expf(most - next), p = __expf(dot - next);
            for (int i = 0; i < d; i++) sums[i] = sums[i] * old + p * values[j][i];
            total = total * old + p;
            most = next;
        }
    }
    for (int i = 0; i < d; i++) out[INDEX * d + i] = sums[i] / total;
}

__global__ void convolve_channels(const float* in, const float* filters, float* out, int channels,
                                  int n) {
    const int x = int(INDEX) % n, y = int(INDEX) / n % n, filter = int(INDEX) / (n * n);
    float sum = 0;
    for (int c = 0; c < channels; c++) {
        for (int k = 0; k < 9; k++)
            sum += in[(c * (n + 2) + y + k / 3) * (n + 2) + x + k % 3] *
                   filters[(filter * channels + c) * 9 + k];
    }
    out[INDEX] = fmaxf(sum, 0);
}
