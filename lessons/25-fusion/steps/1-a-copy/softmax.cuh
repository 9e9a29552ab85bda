#pragma once

#include <cuda_bf16.h>

#include <cfloat>

#include "common/check.cuh"

using Element = __nv_bfloat16;  // What the matrices hold. All arithmetic stays in floats.

constexpr int block_size = 256;

// Two ways to combine values. A way's `identity` changes nothing.
struct Max {
    static constexpr float identity = -FLT_MAX;
    __device__ static float of(float a, float b) { return fmaxf(a, b); }
};
struct Sum {
    static constexpr float identity = 0;
    __device__ static float of(float a, float b) { return a + b; }
};

// Every lane gets the Max or the Sum of all 32 lanes' values.
template <class Way>
__device__ float warp_reduce(float value) {
    for (int offset = 16; offset > 0; offset /= 2) {
        value = Way::of(value, __shfl_xor_sync(0xffffffff, value, offset));
    }
    return value;
}

// The same for a block. Each way has its own shared array, so a kernel may use each once.
template <class Way>
__device__ float block_reduce(float value) {
    __shared__ float partials[32];
    const unsigned lane_id = threadIdx.x % 32, warp_id = threadIdx.x / 32;
    value = warp_reduce<Way>(value);
    if (lane_id == 0) partials[warp_id] = value;
    __syncthreads();  // Every warp has stored its partial result.
    return warp_reduce<Way>(lane_id < blockDim.x / 32 ? partials[lane_id] : Way::identity);
}

// Each of the three kernels has a block for each row.
__global__ void find_maxima(const Element* in, float* maxima, int columns) {
    in += size_t{blockIdx.x} * columns;

    float maximum = Max::identity;
    for (int k = threadIdx.x; k < columns; k += block_size) {
        maximum = fmaxf(maximum, float(in[k]));
    }
    maximum = block_reduce<Max>(maximum);
    if (threadIdx.x == 0) maxima[blockIdx.x] = maximum;
}

__global__ void find_sums(const Element* in, const float* maxima, float* sums, int columns) {
    in += size_t{blockIdx.x} * columns;
    const float maximum = maxima[blockIdx.x];

    float sum = 0;
    for (int k = threadIdx.x; k < columns; k += block_size) {
        sum += __expf(float(in[k]) - maximum);
    }
    sum = block_reduce<Sum>(sum);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void normalize(const Element* in, const float* maxima, const float* sums, Element* out,
                          int columns) {
    in += size_t{blockIdx.x} * columns;
    out += size_t{blockIdx.x} * columns;
    const float maximum = maxima[blockIdx.x], sum = sums[blockIdx.x];

    const float scale = 1 / sum;
    for (int k = threadIdx.x; k < columns; k += block_size) {
        out[k] = Element(__expf(float(in[k]) - maximum) * scale);
    }
}

// `scratch` has room for two floats a row. All three arrays are in the GPU's memory.
inline void launch_softmax(const Element* in, Element* out, int rows, int columns, float* scratch) {
    find_maxima<<<rows, block_size>>>(in, scratch, columns);
    CUDA_CHECK(cudaGetLastError());
    find_sums<<<rows, block_size>>>(in, scratch, scratch + rows, columns);
    CUDA_CHECK(cudaGetLastError());
    normalize<<<rows, block_size>>>(in, scratch, scratch + rows, out, columns);
    CUDA_CHECK(cudaGetLastError());
}
