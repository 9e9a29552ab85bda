// A warpgroup's instructions for tensor cores. They only start the work.
#pragma once

#include <cstdint>

#include "common/ldmatrix.cuh"

// Tells a tensor core where a tile lies. Addresses are in units of 16 bytes.
__device__ inline uint64_t descriptor(const void* first) {
    constexpr uint64_t eight_rows = 1024 / 16, swizzle_of_128_bytes = 1;
    return shared_address(first) % (1 << 18) / 16 | eight_rows << 32 | swizzle_of_128_bytes << 62;
}

// Comes before a batch of wgmmas, so that they see what the registers hold.
__device__ inline void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

// Ends a batch.
__device__ inline void wgmma_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits until at most `left` of the latest batches are still running.
template <int left>
__device__ void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(left) : "memory");
}

// An instruction names each of its registers, so these spell out 4, 16 and 64 accumulators.
#define ACC4(i) "+f"(acc[i]), "+f"(acc[i + 1]), "+f"(acc[i + 2]), "+f"(acc[i + 3])
#define ACC16(i) ACC4(i), ACC4(i + 4), ACC4(i + 8), ACC4(i + 12)
#define ACC64(i) ACC16(i), ACC16(i + 16), ACC16(i + 32), ACC16(i + 48)

// No instruction, but the compiler must take the accumulators to change here, and not before.
template <int count>
__device__ void fence_registers(float (&acc)[count]) {
#pragma unroll
    for (int i = 0; i < count; i++) asm volatile("" : "+f"(acc[i])::"memory");
}
