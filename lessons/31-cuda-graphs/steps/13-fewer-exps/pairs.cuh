// Small operations on a matrix's results. Each takes two neighbours: numbers 2 pair and 2 pair + 1.
#pragma once

#include "common/model.cuh"

struct Store {
    float* out;
    __device__ void operator()(int pair, float2 y) const { ((float2*)out)[pair] = y; }
};

// The residual connection.
struct AddTo {
    float* x;
    __device__ void operator()(int pair, float2 y) const {
        // No other thread adds there. But unlike +=, an atomic need not wait for the old value.
        atomicAdd(&x[2 * pair], y.x);
        atomicAdd(&x[2 * pair + 1], y.y);
    }
};

// SwiGLU: the first of the two is a gate for the second.
struct Activate {
    float* out;
    __device__ void operator()(int pair, float2 y) const {
        out[pair] = __fdividef(y.x, 1 + __expf(-y.x)) * y.y;
    }
};

// A query is needed only now. A key or a value goes into the KV cache, for all later tokens.
struct StoreQkv {
    float *queries, *cache;
    const float* frequencies;
    const int* position;
    int now = 0;
    float sine = 0, cosine = 1;

    // What depends on the position alone.
    __device__ void prepare(int pair) {
        now = *position;
        sincosf(float(now) * frequencies[pair % (head_size / 2)], &sine, &cosine);
    }
    __device__ void operator()(int pair, float2 y) const {
        const int row = 2 * pair;
        if (row < query_size + kv_size) {  // Values are not rotated.
            y = {y.x * cosine - y.y * sine, y.x * sine + y.y * cosine};
        }
        float* to = row < query_size ? &queries[row] : &cache[now * 2 * kv_size + row - query_size];
        reinterpret_cast<float2&>(*to) = y;
    }
};
