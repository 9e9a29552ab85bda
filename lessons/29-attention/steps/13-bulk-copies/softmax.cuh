#pragma once

#include <cfloat>

#include "tile.cuh"

constexpr float scale = 0.125F * 1.442695F;  // 1 / sqrt(D), times log2(e).

// 2 to the power x, in one instruction.
__device__ inline float fast_exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

// A lane's accumulators lie in two rows. Which of them has number i?
__device__ inline int row_of(int i) { return i / 2 % 2; }

// What a lane knows so far of the softmax of its two rows. Four neighbouring lanes share each.
struct OnlineSoftmax {
    float maximum[2] = {-FLT_MAX, -FLT_MAX};
    float sum[2] = {};  // Of this lane's weights alone.

    // Turns a tile's scores into weights. What was summed before is brought to the same scale.
    __device__ void update(float (&scores)[BN / 2], float (&acc)[D / 2]) {
        float top[2] = {maximum[0], maximum[1]}, rescale[2];
        for (int i = 0; i < BN / 2; i++) top[row_of(i)] = fmaxf(top[row_of(i)], scores[i]);
        for (int r = 0; r < 2; r++) {
            top[r] = fmaxf(top[r], __shfl_xor_sync(0xffffffff, top[r], 1));
            top[r] = fmaxf(top[r], __shfl_xor_sync(0xffffffff, top[r], 2));
            rescale[r] = fast_exp2((maximum[r] - top[r]) * scale);
            maximum[r] = top[r];
            sum[r] *= rescale[r];
        }
        for (int i = 0; i < D / 2; i++) acc[i] *= rescale[row_of(i)];
        for (int i = 0; i < BN / 2; i++) {
            scores[i] = fast_exp2(scores[i] * scale - maximum[row_of(i)] * scale);
            sum[row_of(i)] += scores[i];
        }
    }

    // After the last tile: divides by each row's sum.
    __device__ void finish(float (&acc)[D / 2]) {
        for (float& total : sum) {
            total += __shfl_xor_sync(0xffffffff, total, 1);
            total += __shfl_xor_sync(0xffffffff, total, 2);
        }
        for (int i = 0; i < D / 2; i++) acc[i] *= 1 / sum[row_of(i)];
    }
};
