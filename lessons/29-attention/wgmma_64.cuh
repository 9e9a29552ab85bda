#pragma once

#include "common/wgmma.cuh"

// Starts acc += a * b, for 64 x 64 results. Each warp has its 16 rows of a in registers. The tile
// of b has k along its rows, as ever, unless it is `transposed`.
template <bool transposed>
__device__ void wgmma(float* acc, const Fragment& a, const void* b) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 "
        "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15, "
        "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, "
        "{%32, %33, %34, %35}, %36, 1, 1, 1, %37;"
        : ACC16(0), ACC16(16)
        : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]), "l"(descriptor(b)),
          "n"(int{transposed}));
}
