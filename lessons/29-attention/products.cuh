// Attention's two matrix multiplications, for a warp's 16 queries and one tile of keys.
#pragma once

#include "common/mma.cuh"
#include "tile.cuh"
#include "wgmma_shapes.cuh"

// scores += queries * transposed keys.
__device__ inline void multiply_keys(float (&scores)[BN / 2], Tile<BM>& queries, Tile<BN>& keys) {
    const int group_row = threadIdx.x / 128 * 64;
    wgmma_fence();
    for (int k = 0; k < D; k += 16) wgmma(scores, &queries.at(group_row, k), &keys.at(0, k));
    wgmma_commit();
    wgmma_wait<0>();
    fence_registers(scores);
}

// A lane's 8 accumulators are the very elements that it needs as a fragment of a.
__device__ inline Fragment to_fragment(const float* acc) {
    Fragment f;
    for (int i = 0; i < 4; i++) {
        const __nv_bfloat162 pair = __floats2bfloat162_rn(acc[2 * i], acc[2 * i + 1]);
        f.pairs[i] = reinterpret_cast<const unsigned&>(pair);
    }
    return f;
}

// acc += weights * values.
__device__ inline void multiply_values(float (&acc)[D / 2], const float (&weights)[BN / 2],
                                       Tile<BN>& values) {
    Fragment a[BN / 16];
    for (int k = 0; k < BN / 16; k++) a[k] = to_fragment(&weights[8 * k]);
    wgmma_fence();
    for (int k = 0; k < BN / 16; k++) wgmma(acc, a[k], &values.at(16 * k, 0));
    wgmma_commit();
    wgmma_wait<0>();
    fence_registers(acc);
}
