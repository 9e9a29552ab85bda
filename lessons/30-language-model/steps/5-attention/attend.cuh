#pragma once

#include <cfloat>

#include "matvec.cuh"

constexpr int attend_warps = 1;
constexpr int share = head_size / 32;  // Of a query, a key or a value, for each lane.

// One token's attention, with an online softmax. Each head has a block.
__global__ void __launch_bounds__(32 * attend_warps, 1)
    attend(const float* queries, const float* cache, int position, float* out) {
    const int head = blockIdx.x, lane_id = threadIdx.x % 32;
    const float* query = queries + head * head_size + lane_id;
    const float* keys = cache + head / (query_heads / kv_heads) * head_size + lane_id;

    float maximum = -FLT_MAX, sum = 0, acc[share] = {};
    for (int t = 0; t <= position; t++) {
        const float* key = keys + t * 2 * kv_size;
        const float* value = key + kv_size;
        float dot = 0;
        for (int i = 0; i < share; i++) dot += query[32 * i] * key[32 * i];
        const float score = warp_sum(dot) * rsqrtf(head_size), top = fmaxf(maximum, score);
        const float rescale = __expf(maximum - top), weight = __expf(score - top);
        maximum = top;
        sum = sum * rescale + weight;
        for (int i = 0; i < share; i++) acc[i] = acc[i] * rescale + weight * value[32 * i];
    }
    for (int i = 0; i < share; i++) out[head * head_size + 32 * i + lane_id] = acc[i] / sum;
}
