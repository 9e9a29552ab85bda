// This kernel reverses each chunk of 512 floats. One thread fetches the chunks with bulk copies,
// and four warps reverse them. It is right, but it has a single stage, so the two sides take turns.
//
// Deepen it to a ring of four stages, so that the producer can have four chunks in flight.

#include "common/check.cuh"
#include "lessons/28-hopper/barrier.cuh"

constexpr int consumers = 128, chunk = 512;

// Starts to copy a chunk. With no tensor map, a bulk copy moves plain bytes.
__device__ void copy_chunk(float* to, const float* from, Barrier& barrier) {
    barrier.arrive_and_expect(chunk * sizeof(float));
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(shared_address(to)),
        "l"(from), "n"(chunk * 4), "r"(shared_address(&barrier))
        : "memory");
}

// A block takes every gridDim.x-th chunk.
__global__ void bulk_reverse(const float* in, float* out, int chunks) {
    constexpr int stage_count = 4;
    __shared__ __align__(16) float stages[stage_count][chunk];
    __shared__ Barrier full[stage_count], empty[stage_count];
    if (threadIdx.x < stage_count) {
        full[threadIdx.x].init(1);
        empty[threadIdx.x].init(consumers);
    }
    __syncthreads();

    const int steps = (chunks - blockIdx.x + gridDim.x - 1) / gridDim.x;
    for (int step = 0; step < steps; step++) {
        const size_t start = (size_t(step) * gridDim.x + blockIdx.x) * chunk;
        const int stage = step % stage_count, phase = step / stage_count;
        if (threadIdx.x == consumers) {
            if (phase > 0) empty[stage].wait(phase - 1);
            copy_chunk(stages[stage], in + start, full[stage]);
        } else if (threadIdx.x < consumers) {
            full[stage].wait(phase);
            for (int i = threadIdx.x; i < chunk; i += consumers) {
                out[start + i] = stages[stage][chunk - 1 - i];
            }
            empty[stage].arrive();
        }
    }
}

// Both arrays are in the GPU's memory, and `blocks` is at most `chunks`.
void launch_bulk_reverse(const float* in, float* out, int chunks, int blocks) {
    bulk_reverse<<<blocks, consumers + 32>>>(in, out, chunks);
    CUDA_CHECK(cudaGetLastError());
}
