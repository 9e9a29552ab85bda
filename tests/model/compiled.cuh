// Kernels whose time the compiler decides, and which their spelling does not show.
#pragma once

#include "kernels.cuh"

template <class Real>
__global__ void curve(const float* in, float* out) {
    Real x = in[INDEX];
    for (int k = 0; k < 6; k++) x = log(1 + exp(x)) / (x + 2);
    out[INDEX] = x;
}

__global__ void own_table(const float* in, float* out, int size) {
    float own[64] = {};
    for (int k = 0; k < size; k++) own[k] = in[k * gridDim.x * blockDim.x + INDEX];
    float x = own[0];
    for (int k = 0; k < size; k++) x = own[(int(x * 64) + k) % 64];
    out[INDEX] = x;
}

__global__ void own_sort(const float* in, float* out, int size) {
    float own[16] = {};
    for (int k = 0; k < size; k++) {
        const float next = in[k * gridDim.x * blockDim.x + INDEX];
        int at = k;
        for (; at > 0 && own[at - 1] > next; at--) own[at] = own[at - 1];
        own[at] = next;
    }
    out[INDEX] = own[size / 2];
}

template <int blocks>
__global__ void __launch_bounds__(256, blocks)
    outer_products(const float* in, float* out, int rounds) {
    float sums[64] = {}, all = 0;
    for (int k = 0; k < rounds; k++) {
#pragma unroll
        for (int i = 0; i < 64; i++)
            sums[i] += in[k * 512 + i / 8] * in[k * 512 + i % 8 * 32 + threadIdx.x];
    }
#pragma unroll
    for (const float sum : sums) all = fmaxf(all, sum);
    out[INDEX] = all;
}

template <class T>
__global__ void remainders(const float* in, float* out, T modulus) {
    T x = INDEX + unsigned(in[INDEX]);
    for (int k = 0; k < 12; k++) x = (x * x + 7) % modulus;
    out[INDEX] = float(x);
}

__global__ void greatest_divisor(const int* in, int* out) {
    int a = in[INDEX] + 1, b = int(INDEX) + 1;
    while (b != 0) {
        const int rest = a % b;
        a = b;
        b = rest;
    }
    out[INDEX] = a;
}

__constant__ float lookups[256];
__global__ void lookup(const float* in, float* out, float spread) {
    float x = in[INDEX];
    for (int k = 0; k < 8; k++) x += lookups[(int(x * spread) + k) % 256];
    out[INDEX] = x;
}

__global__ void one_long_row(const float* in, float* out, unsigned which) {
    float sum = 0;
    for (int k = 0; k < (INDEX == which ? 30'000 : 4); k++) sum += in[k];
    out[INDEX] = sum;
}

__global__ void triangle(const float* in, float* out) {
    float x = in[INDEX];
    for (unsigned k = 0; k < blockIdx.x; k++) x = x * x + 0.1F;
    out[INDEX] = x;
}

__global__ void roundings(const float* in, float* out, int rounds) {
    float x = in[INDEX];
    for (int k = 0; k < rounds; k++) x = floorf(x * 1.5F) + float(int(x) & 7) + __sinf(x);
    out[INDEX] = x;
}

__global__ void butterflies(const float* in, float* out, int rounds) {
    float x = in[INDEX];
    for (int k = 0; k < rounds; k++) x = 0.5F * x + __shfl_xor_sync(~0U, x, k % 32);
    out[INDEX] = x;
}

__device__ inline unsigned random_below(unsigned limit, unsigned seed) {
    const unsigned mixed = seed * 2654435761U;
    return __umulhi((mixed ^ mixed >> 15) * 2246822519U, limit);
}
__global__ void gather_far(const float* in, float* out, unsigned limit, unsigned each) {
    float sum = 0;
    for (unsigned k = 0; k < each; k++) sum += in[random_below(limit, INDEX * each + k)];
    out[INDEX] = sum;
}
__global__ void count_far(int* bins, unsigned limit) {
    atomicAdd(bins + random_below(limit, INDEX), 1);
}
