// Multiplies a warp's pieces of 16 x 16 on a tensor core.
#pragma once

#include "ldmatrix.cuh"

// Adds a * transposed b to 8 of each lane's accumulators. One instruction does 8 columns.
__device__ inline void mma(float* acc, const Fragment& a, const Fragment& b) {
    for (int half = 0; half < 2; half++, acc += 4) {
        asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(acc[0]), "+f"(acc[1]), "+f"(acc[2]), "+f"(acc[3])
            : "r"(a.pairs[0]), "r"(a.pairs[1]), "r"(a.pairs[2]), "r"(a.pairs[3]),
              "r"(b.pairs[2 * half]), "r"(b.pairs[2 * half + 1]));
    }
}

// Where this lane's accumulator i lies, in a warp's 16 rows of results.
__device__ inline int acc_row(int i) { return threadIdx.x % 32 / 4 + i / 2 % 2 * 8; }
__device__ inline int acc_col(int i) { return i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2; }
