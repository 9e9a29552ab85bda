// Small operations on a matrix's results. Each takes two neighbours: numbers 2 pair and 2 pair + 1.
#pragma once

#include "common/model.cuh"

template <class Operation>
__global__ void for_each_pair(const float* y, int pairs, Operation operation) {
    const int pair = blockIdx.x * blockDim.x + threadIdx.x;
    if (pair < pairs) operation(pair, reinterpret_cast<const float2*>(y)[pair]);
}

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
