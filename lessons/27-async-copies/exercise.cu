// This kernel reverses each chunk of 512 floats. Its chunks come through a pipeline of three
// stages. On a GPU it may pass every test for months, but it has a race in two places. Find and
// cure both.
//
// Keep it a pipeline: each block must still have two chunks in flight.

#include <cuda_pipeline.h>

#include "common/check.cuh"

constexpr int block_size = 128, chunk = 4 * block_size, stage_count = 3;

// A block takes every gridDim.x-th chunk.
__global__ void reverse_chunks(const float* in, float* out, int chunks) {
    __shared__ __align__(16) float stages[stage_count][chunk];
    const int steps = (chunks - blockIdx.x + gridDim.x - 1) / gridDim.x;
    const auto start_of = [&](int step) { return (size_t(step) * gridDim.x + blockIdx.x) * chunk; };

    const auto fetch = [&](int step) {
        if (step < steps) {
            const int i = 4 * threadIdx.x;
            __pipeline_memcpy_async(&stages[step % stage_count][i], &in[start_of(step) + i], 16);
            __pipeline_commit();
        }
    };
    for (int step = 0; step < stage_count - 1; step++) fetch(step);

    for (int step = 0; step < steps; step++) {
        fetch(step + stage_count - 1);
        __pipeline_wait_prior(stage_count - 1);
        __syncthreads();
        for (int i = threadIdx.x; i < chunk; i += block_size) {
            out[start_of(step) + i] = stages[step % stage_count][chunk - 1 - i];
        }
    }
}

// Both arrays are in the GPU's memory, and `blocks` is at most `chunks`.
void launch_reverse_chunks(const float* in, float* out, int chunks, int blocks) {
    reverse_chunks<<<blocks, block_size>>>(in, out, chunks);
    CUDA_CHECK(cudaGetLastError());
}
