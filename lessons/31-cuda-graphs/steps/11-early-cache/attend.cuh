#pragma once

#include <cfloat>

#include "matvec.cuh"

constexpr int attend_warps = 32;
constexpr int batch = 8;               // Positions that a warp loads at once.
constexpr int share = head_size / 32;  // Of a query, a key or a value, for each lane.

// One token's attention, with an online softmax. Each head has a block.
__global__ void __launch_bounds__(32 * attend_warps, 1)
    attend(const float* queries, const float* cache, const int* position, float* out) {
    cudaTriggerProgrammaticLaunchCompletion();
    const int head = blockIdx.x, lane_id = threadIdx.x % 32, warp_id = threadIdx.x / 32;
    const float* query = queries + head * head_size + lane_id;
    const float* keys = cache + head / (query_heads / kv_heads) * head_size + lane_id;

    // The weights have pushed the KV cache out of L2. Ask for it, a line of 128 bytes at a time.
    const int last = *position;
    for (int i = threadIdx.x; i < 2 * last * share; i += 32 * attend_warps) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(keys + i / share * kv_size + i % share * 32));
    }
    cudaGridDependencySynchronize();

    float maximum = -FLT_MAX, sum = 0, acc[share] = {};
    for (int t0 = warp_id * batch; t0 <= last; t0 += attend_warps * batch) {
        float scores[batch] = {}, values[batch][share], top = maximum;
        for (int t = 0; t < batch; t++) {
            const float* key = keys + min(t0 + t, last) * 2 * kv_size;
            for (int i = 0; i < share; i++) scores[t] += query[32 * i] * key[32 * i];
            for (int i = 0; i < share; i++) values[t][i] = key[kv_size + 32 * i];
        }
        for (float& score : scores) score = warp_sum(score) * rsqrtf(head_size);
        for (const float score : scores) top = fmaxf(top, score);
        const float rescale = __expf(maximum - top);
        maximum = top;
        sum *= rescale;
        for (float& value : acc) value *= rescale;
        for (int t = 0; t < batch; t++) {
            const float weight = t0 + t <= last ? __expf(scores[t] - top) : 0;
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
    for (const float other : maxima) maximum = fmaxf(maximum, other);
    float total = 0, result = 0;
    for (int w = 0; w < attend_warps; w++) {
        const float rescale = __expf(maxima[w] - maximum);
        total += sums[w] * rescale;
        result += partials[w][threadIdx.x] * rescale;
    }
    out[head * head_size + threadIdx.x] = result / total;
}
