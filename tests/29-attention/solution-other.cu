// Attention with a sliding window: query i sees the keys j with i - window < j <= i. Its scores are
// q[i] . k[j] / 4, and out[i] is the mean of those v[j], weighted by the softmax of the scores.
//
// To keep it short, there is one head of D = 16 floats, and each query has a thread. Write the loop
// over the tiles of keys, with an online softmax. Load no tile that no query of the block can see,
// so that the work grows with the window and not with the text. Scores can be in the hundreds.

#include <cfloat>

#include "common/check.cuh"

constexpr int D = 16, block_size = 64;
using Tile = float[block_size][D + 1];  // Padded.

// The block fills a tile from row0 on, with no barrier. Past the last row it stores zeros.
__device__ void load_tile(Tile& tile, const float* matrix, int row0, int length) {
    for (int i = threadIdx.x; i < block_size * D; i += block_size) {
        tile[i / D][i % D] = row0 + i / D < length ? matrix[row0 * D + i] : 0;
    }
}

__device__ float score_of(const float* query, const float* key) {
    float dot = 0;
    for (int d = 0; d < D; d++) dot += query[d] * key[d];
    return dot / 4;
}

__global__ void attention(const float* q, const float* k, const float* v, float* out, int length,
                          int window) {
    __shared__ Tile keys, values;
    const int first_query = blockIdx.x * block_size, query = first_query + threadIdx.x;
    load_tile(values, q, first_query, length);
    __syncthreads();
    alignas(16) float own[D];  // This thread's query.
    for (int d = 0; d < D; d++) own[d] = values[threadIdx.x][d];
    __syncthreads();

    float maximum = -FLT_MAX, sum = 0, acc[D] = {};
    // YOUR CODE: leave the sum of the weights in `sum`, and of the weighted values in `acc`.
    for (int key0 = first_query; key0 >= 0 && key0 + block_size > first_query - window + 1;
         key0 -= block_size) {
        __syncthreads();
        load_tile(keys, k, key0, length);
        load_tile(values, v, key0, length);
        __syncthreads();
        const int begin = max(0, query - window + 1 - key0),
                  end = min(block_size, query + 1 - key0);
        float top = maximum;
        for (int j = begin; j < end; j++) top = fmaxf(top, score_of(own, keys[j]));
        for (float& value : acc) value *= expf(maximum - top);
        sum *= expf(maximum - top);
        maximum = top;
        for (int j = begin; j < end; j++) {
            const float weight = expf(score_of(own, keys[j]) - top);
            sum += weight;
            for (int d = 0; d < D; d++) acc[d] += weight * values[j][d];
        }
    }
    // END OF YOUR CODE

    // The results leave through a tile too, so that their stores are coalesced.
    __syncthreads();
    for (int d = 0; d < D; d++) values[threadIdx.x][d] = query < length ? acc[d] / sum : 0;
    __syncthreads();
    for (int i = threadIdx.x; i < min(block_size, length - first_query) * D; i += block_size) {
        out[first_query * D + i] = values[i / D][i % D];
    }
}

// The four arrays are length x D, and in the GPU's memory.
void launch_attention(const float* q, const float* k, const float* v, float* out, int length,
                      int window) {
    attention<<<(length + block_size - 1) / block_size, block_size>>>(q, k, v, out, length, window);
    CUDA_CHECK(cudaGetLastError());
}
