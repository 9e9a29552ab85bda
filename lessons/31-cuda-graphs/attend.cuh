#pragma once

#include <cfloat>

#include "matvec.cuh"

constexpr int attend_warps = 32;
constexpr int batch = 8;               // Positions that a warp loads at once: one for four lanes.
constexpr int share = head_size / 32;  // Of a value, for each lane.

// Every lane gets the largest of all 32 lanes' values.
__device__ inline float warp_max(float value) {
    for (int offset = 16; offset > 0; offset /= 2) {
        value = fmaxf(value, __shfl_xor_sync(0xffffffff, value, offset));
    }
    return value;
}

// The dot product of a query and a key. Four neighbouring lanes share the work, and all get it.
__device__ inline float dot(const float* query, const float* key) {
    float sum = 0;
    for (int i = 0; i < head_size / 16; i++) {
        const int k = 4 * i + threadIdx.x % 4;
        const float4 a = ((const float4*)query)[k], b = ((const float4*)key)[k];
        sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    }
    sum += __shfl_xor_sync(0xffffffff, sum, 1);
    return sum + __shfl_xor_sync(0xffffffff, sum, 2);
}

// One token's attention, with an online softmax. Each head has a block.
__global__ void __launch_bounds__(32 * attend_warps, 1)
    attend(const float* queries, const float* cache, const int* position, float* out) {
    cudaTriggerProgrammaticLaunchCompletion();
    const int head = blockIdx.x, lane_id = threadIdx.x % 32, warp_id = threadIdx.x / 32;
    const float* query = queries + head * head_size;
    const float* keys = cache + head / (query_heads / kv_heads) * head_size;

    // The weights have pushed the KV cache out of L2. Ask for it, a line of 128 bytes at a time.
    const int last = *position;
    for (int i = threadIdx.x; i < 2 * last * share; i += 32 * attend_warps) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(keys + i / share * kv_size + i % share * 32));
    }
    cudaGridDependencySynchronize();

    float maximum = -FLT_MAX, sum = 0, acc[share] = {};
    for (int t0 = warp_id * batch; t0 <= last; t0 += attend_warps * batch) {
        float values[batch][share] = {};
        for (int t = 0; t < batch; t++) {
            if (t0 + t > last) continue;
            const float* value = keys + (t0 + t) * 2 * kv_size + kv_size;
            for (int i = 0; i < share; i++) values[t][i] = value[32 * i + lane_id];
        }
        const float* key = keys + min(t0 + lane_id / 4, last) * 2 * kv_size;
        const float own = dot(query, key) * rsqrtf(head_size);
        const float top = fmaxf(maximum, warp_max(own));
        const float own_weight = t0 + lane_id / 4 <= last ? __expf(own - top) : 0;
        const float rescale = __expf(maximum - top);
        maximum = top;
        sum *= rescale;
        for (float& value : acc) value *= rescale;
        for (int t = 0; t < batch; t++) {
            const float weight = __shfl_sync(0xffffffff, own_weight, 4 * t);
            sum += weight;
            for (int i = 0; i < share; i++) acc[i] += weight * values[t][i];
        }
    }

    __shared__ float maxima[attend_warps], sums[attend_warps], partials[attend_warps][head_size];
    if (lane_id == 0) maxima[warp_id] = maximum, sums[warp_id] = sum;
    for (int i = 0; i < share; i++) partials[warp_id][32 * i + lane_id] = acc[i];
    __syncthreads();  // Every warp has stored what it found.

    // A thread for each element of the result brings the warps' parts to one scale, and adds them.
    if (threadIdx.x >= head_size) return;
    // Lane w works out the factor for warp w.
    const float rescale = __expf(maxima[lane_id] - warp_max(maxima[lane_id]));
    const float total = warp_sum(sums[lane_id] * rescale);
    float result = 0;
    for (int w = 0; w < attend_warps; w++) {
        result += partials[w][threadIdx.x] * __shfl_sync(0xffffffff, rescale, w);
    }
    out[head * head_size + threadIdx.x] = __fdividef(result, total);
}
