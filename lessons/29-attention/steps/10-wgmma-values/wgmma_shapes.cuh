#pragma once

#include "common/wgmma.cuh"

// Starts acc += a * transposed b, where a and b are 64 x 16, both in shared memory.
__device__ inline void wgmma(float (&acc)[32], const void* a, const void* b) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 "
        "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15, "
        "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, "
        "%32, %33, 1, 1, 1, 0, 0;"
        : ACC16(0), ACC16(16)
        : "l"(descriptor(a)), "l"(descriptor(b)));
}

// Starts acc += a * b. Each warp has its 16 rows of a in registers, and b is 16 x 64.
__device__ inline void wgmma(float (&acc)[32], const Fragment& a, const void* b) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 "
        "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15, "
        "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, "
        "{%32, %33, %34, %35}, %36, 1, 1, 1, 1;"  // The last 1 says that k picks b's row.
        : ACC16(0), ACC16(16)
        : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]), "l"(descriptor(b)));
}
