// Kernels that each press on one limit of a card, and on nothing else.
#pragma once

#include <cuda_runtime.h>

__device__ inline size_t global_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

static __global__ void nothing() {}
static __global__ void nothing_else() {}

static __global__ void copy(const float4* in, float4* out) {
    out[global_index()] = in[global_index()];
}

// Each lane has a line of 128 bytes to itself, out of `lines`, a power of two.
static __global__ void load_lines(float* data, size_t lines) {
    float sum = 0;
    for (size_t k = 0; k < 8; k++)
        sum += __ldcg(data + ((global_index() + k * 4099) & (lines - 1)) * 32);
    if (sum == 1) *data = sum;
}
// The same at random places, among `count` floats.
static __global__ void gather(float* data, unsigned count) {
    float sum = 0;
    for (unsigned k = 0; k < 8; k++) {
        const unsigned mixed = (8 * unsigned(global_index()) + k) * 2654435761U;
        sum += data[__umulhi((mixed ^ mixed >> 15) * 2246822519U, count)];
    }
    if (sum == 1) *data = sum;
}
static __global__ void store_lines(float* data, size_t lines) {
    for (size_t k = 0; k < 8; k++) data[((global_index() + k * 4099) & (lines - 1)) * 32] = 0;
}
template <class T>
__global__ void add_to_lines(T* data, size_t lines) {
    atomicAdd(data + (global_index() & (lines - 1)) * 32, T{0});
}

// Each load needs the one before. The array holds zeros, which the compiler cannot know.
static __global__ void chase(unsigned* data, int loads, unsigned stride) {
    unsigned at = 0;
    for (int k = 0; k < loads; k++) at += data[at] + stride;
    if (at == 1) *data = at;
}

static __global__ void barriers(int count) {
    for (int k = 0; k < count; k++) __syncthreads();
}

// Every lane of a warp adds to one word of shared memory.
template <class T>
__global__ void add_in_shared(T* data, int count) {
    __shared__ T totals[1024];
    totals[threadIdx.x] = 0;
    __syncthreads();
    const int word = int(data[threadIdx.x]) + int(threadIdx.x) / 32;
    for (int k = 0; k < count; k++) atomicAdd(&totals[word], T(k));
    __syncthreads();
    if (totals[threadIdx.x] == 1) *data = 1;
}

// Each step needs the one before. `one` is 1, which the compiler cannot know.
template <class T, class Step>
__global__ void chain(T* data, int count, Step step) {
    const T one = data[threadIdx.x] + 1;
    T x = one;
    for (int k = 0; k < count; k++) x = step(x, one);
    if (x == 12345) *data = x;
}

// Each lane reads another word.
__constant__ unsigned constants[32];
static __global__ void read_constants(unsigned* data, int count) {
    unsigned at = threadIdx.x % 32;
    for (int k = 0; k < count; k++) at += constants[at];
    if (at == 32) *data = at;
}

static __global__ void chase_in_shared(unsigned* data, int count) {
    __shared__ unsigned words[32];
    unsigned at = words[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    for (int k = 0; k < count; k++) at = words[at];
    if (at == 1) *data = at;
}

// An array whose index the compiler cannot know lies in local memory.
static __global__ void update_local(unsigned* data, int count) {
    unsigned words[16] = {};
    const unsigned first = data[threadIdx.x];
    for (int k = 0; k < count; k++) words[(first + k) % 16] += k;
    if (words[first % 16] == 1) *data = 1;
}
