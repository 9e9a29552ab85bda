#pragma once

#include <cfloat>

#include "common/check.cuh"
#include "products.cuh"
#include "softmax.cuh"
#include "tma.cuh"

// This block's first query: the last ones, with the most keys, start first. Then the one to which a
// lane's accumulator i belongs.
__device__ inline int first_query() { return (gridDim.y - 1 - blockIdx.y) * BM; }
__device__ inline int query_of(int i) { return first_query() + threadIdx.x / 32 * 16 + acc_row(i); }
// No query of this block sees a key from here on.
__device__ inline int end_of_keys(int length) { return min(first_query() + BM, length); }

// All of a block's tiles, in dynamic shared memory.
struct Tiles {
    Tile<BN> keys[2], values[2];
    Tile<BM> queries;
};
extern __shared__ Tiles tiles[];
__shared__ Barrier full[2];  // One phase of each ends whenever its stage is filled.

// One thread starts to copy the keys and the values from key0 on, if the block needs them.
__device__ inline void fetch(const CUtensorMap& k, const CUtensorMap& v, int key0, int length) {
    if (threadIdx.x != 0 || key0 >= end_of_keys(length)) return;
    const int stage = key0 / BN % 2;
    full[stage].arrive_and_expect(2 * sizeof(Tile<BN>));
    bulk_copy(tiles[0].keys[stage], k, key0, full[stage]);
    bulk_copy(tiles[0].values[stage], v, key0, full[stage]);
}

// out = softmax(q * transposed k) * v.
__global__ void __launch_bounds__(block_size, 2)
    attention(const bf16* q, const __grid_constant__ CUtensorMap k,
              const __grid_constant__ CUtensorMap v, bf16* out, int length) {
    auto& [keys, values, queries] = tiles[0];
    if (threadIdx.x == 0) full[0].init(1), full[1].init(1);
    fetch(k, v, 0, length);
    load_tile(queries, q, first_query(), length);
    wait_for_tiles();  // The queries have come, and the barriers are ready.
    float acc[D / 2] = {};
    OnlineSoftmax online;

    for (int key0 = 0; key0 < end_of_keys(length); key0 += BN) {
        const int stage = key0 / BN % 2;
        __syncthreads();  // Every warp has finished with the other stage.
        fetch(k, v, key0 + BN, length);
        full[stage].wait(key0 / BN / 2);

        float scores[BN / 2] = {};
        multiply_keys(scores, queries, keys[stage]);
        if (key0 + BN > first_query()) {  // Only the last tiles need the causal mask.
            for (int i = 0; i < BN / 2; i++) {
                if (key0 + acc_col(i) > query_of(i)) scores[i] = -INFINITY;
            }
        }
        online.update(scores, acc);
        multiply_values(acc, scores, values[stage]);
    }
    online.finish(acc);

    for (int i = 0; i < D / 2; i += 2) {
        if (query_of(i) >= length) continue;
        const __nv_bfloat162 pair = __floats2bfloat162_rn(acc[i], acc[i + 1]);
        reinterpret_cast<__nv_bfloat162&>(row_in(out, query_of(i), length)[acc_col(i)]) = pair;
    }
}

// q, k, v and out are each heads x length x D, and start where cudaMalloc put them.
inline void launch_attention(const bf16* q, const bf16* k, const bf16* v, bf16* out, int heads,
                             int length) {
    const dim3 grid(heads, (length + BM - 1) / BM);
    constexpr int bytes = sizeof(Tiles);
    CUDA_CHECK(cudaFuncSetAttribute(attention, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    const CUtensorMap k_map = tensor_map(k, heads, length), v_map = tensor_map(v, heads, length);
    attention<<<grid, block_size, bytes>>>(q, k_map, v_map, out, length);
    CUDA_CHECK(cudaGetLastError());
}
