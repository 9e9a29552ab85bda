#pragma once

#include <cfloat>

#include "common/check.cuh"
#include "products.cuh"

constexpr float scale = 0.125F;  // 1 / sqrt(D).

// This block's first query, and the one to which a lane's accumulator i belongs.
__device__ inline int first_query() { return blockIdx.y * BM; }
__device__ inline int query_of(int i) { return first_query() + threadIdx.x / 32 * 16 + acc_row(i); }
// No query of this block sees a key from here on.
__device__ inline int end_of_keys(int length) { return min(first_query() + BM, length); }

// all_scores = q * transposed k, as far as any query of the block looks.
__global__ void find_scores(const bf16* q, const bf16* k, float* all_scores, int length) {
    __shared__ Tile<BN> keys;
    __shared__ Tile<BM> queries;
    load_tile(queries, q, first_query(), length);
    for (int key0 = 0; key0 < end_of_keys(length); key0 += BN) {
        load_tile(keys, k, key0, length);
        wait_for_tiles();
        float scores[BN / 2] = {};
        multiply_keys(scores, queries, keys);
        for (int i = 0; i < BN / 2; i++) {
            const int query = query_of(i), key = key0 + acc_col(i);
            if (key <= query && query < length)
                row_in(all_scores, query, length, length)[key] = scores[i];
        }
        __syncthreads();  // Every warp has read the tile.
    }
}

// A softmax in place, with a warp for each query. It sees the keys up to its own.
__global__ void softmax(float* all_scores, int length) {
    const int query = blockIdx.y * 8 + threadIdx.y;
    if (query >= length) return;
    float* row = row_in(all_scores, query, length, length);
    float maximum = -FLT_MAX, sum = 0;
    for (int key = threadIdx.x; key <= query; key += 32) maximum = fmaxf(maximum, row[key]);
    for (int offset = 16; offset > 0; offset /= 2)
        maximum = fmaxf(maximum, __shfl_xor_sync(0xffffffff, maximum, offset));
    for (int key = threadIdx.x; key <= query; key += 32)
        sum += __expf((row[key] - maximum) * scale);
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(0xffffffff, sum, offset);
    for (int key = threadIdx.x; key <= query; key += 32)
        row[key] = __expf((row[key] - maximum) * scale) / sum;
}

// out = weights * v.
__global__ void __launch_bounds__(block_size, 2)
    attention(const float* all_scores, const bf16* v, bf16* out, int length) {
    __shared__ Tile<BN> values;
    float acc[D / 2] = {};

    for (int key0 = 0; key0 < end_of_keys(length); key0 += BN) {
        load_tile(values, v, key0, length);
        wait_for_tiles();

        float scores[BN / 2] = {};
        for (int i = 0; i < BN / 2; i++) {
            const int query = min(query_of(i), length - 1), key = key0 + acc_col(i);
            if (key <= query) scores[i] = row_in(all_scores, query, length, length)[key];
        }
        multiply_values(acc, scores, values);
        __syncthreads();  // Every warp has read the tiles.
    }

    for (int i = 0; i < D / 2; i += 2) {
        if (query_of(i) >= length) continue;
        const __nv_bfloat162 pair = __floats2bfloat162_rn(acc[i], acc[i + 1]);
        reinterpret_cast<__nv_bfloat162&>(row_in(out, query_of(i), length)[acc_col(i)]) = pair;
    }
}

// q, k, v and out are each heads x length x D, and start where cudaMalloc put them.
inline void launch_attention(const bf16* q, const bf16* k, const bf16* v, bf16* out, int heads,
                             int length, float* all_scores) {
    const dim3 grid(heads, (length + BM - 1) / BM);
    find_scores<<<grid, block_size>>>(q, k, all_scores, length);
    CUDA_CHECK(cudaGetLastError());
    softmax<<<dim3(heads, (length + 7) / 8), dim3(32, 8)>>>(all_scores, length);
    CUDA_CHECK(cudaGetLastError());
    attention<<<grid, block_size>>>(all_scores, v, out, length);
    CUDA_CHECK(cudaGetLastError());
}
