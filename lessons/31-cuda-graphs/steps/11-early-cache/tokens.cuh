// The model's two ends: from a token to a vector, and from logits to a token.
#pragma once

#include "common/model.cuh"

// x = the embedding's row for the token at this position.
__global__ void embed(const __nv_bfloat16* embedding, const int* tokens, const int* position,
                      float* x) {
    // In this order, no later kernel starts before the previous token is done.
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
    const int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k < hidden_size) x[k] = embedding[size_t(tokens[*position]) * hidden_size + k];
}

struct Candidate {
    float logit;
    int token;
};

// Every lane gets the best of all 32. Of two equal logits, the lower token wins.
__device__ inline Candidate warp_best(Candidate best) {
    for (int offset = 16; offset > 0; offset /= 2) {
        const float logit = __shfl_xor_sync(0xffffffff, best.logit, offset);
        const int token = __shfl_xor_sync(0xffffffff, best.token, offset);
        if (logit > best.logit || (logit == best.logit && token < best.token))
            best = {logit, token};
    }
    return best;
}

// Appends the token with the largest logit to the text, and moves on to it. It takes one block of
// 1,024 threads.
__global__ void choose(const float* logits, int vocabulary, int* tokens, int* position) {
    cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
    __shared__ Candidate of_warps[32];
    Candidate best{-INFINITY, 0};
#pragma unroll 16
    for (int token = threadIdx.x; token < vocabulary; token += 1024) {
        if (logits[token] > best.logit) best = {logits[token], token};
    }
    best = warp_best(best);
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = best;
    __syncthreads();
    best = warp_best(of_warps[threadIdx.x % 32]);
    if (threadIdx.x == 0) tokens[++*position] = best.token;
}
