// Barriers, and what the lanes of a warp do together.
#pragma once

#include "element.h"

// __syncthreads itself is built into Clang.
CUDA_EMULATOR_INLINE int __syncthreads_count(int vote) { return __nvvm_bar0_popc(vote); }
CUDA_EMULATOR_INLINE int __syncthreads_and(int vote) { return __nvvm_bar0_and(vote); }
CUDA_EMULATOR_INLINE int __syncthreads_or(int vote) { return __nvvm_bar0_or(vote); }

CUDA_EMULATOR_INLINE void __syncwarp(unsigned mask = ~0U) {
    asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory");
}
CUDA_EMULATOR_INLINE unsigned __activemask() {
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}

// An instruction that takes a value and a mask, and gives 32 bits.
#define CUDA_EMULATOR_COLLECTIVE(Result, name, T, instruction, operand) \
    CUDA_EMULATOR_INLINE Result name(unsigned mask, T value) {          \
        Result result;                                                  \
        asm volatile(instruction : "=r"(result) : operand, "r"(mask));  \
        return result;                                                  \
    }
CUDA_EMULATOR_COLLECTIVE(unsigned, __ballot_sync, int,
                         "{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }",
                         "r"(value))
CUDA_EMULATOR_INLINE int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}
CUDA_EMULATOR_INLINE int __all_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote == 0) == 0;
}
CUDA_EMULATOR_INLINE int __uni_sync(unsigned mask, int vote) {
    return __any_sync(mask, vote) == __all_sync(mask, vote);
}

// A value goes 32 bits at a time. The third operand holds the width, and the last lane of a group.
#define CUDA_EMULATOR_SHUFFLE(name, mode, last, Lane, T)                             \
    CUDA_EMULATOR_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) { \
        int words[2] = {};                                                           \
        __builtin_memcpy(words, &value, sizeof value);                               \
        _Pragma("unroll") for (size_t i = 0; 4 * i < sizeof value; ++i) {            \
            asm volatile("shfl.sync." mode ".b32 %0, %0, %1, %2, %3;"                \
                         : "+r"(words[i])                                            \
                         : "r"(lane), "r"((32 - width) * 256 + (last)), "r"(mask));  \
        }                                                                            \
        __builtin_memcpy((void*)&value, words, sizeof value);                        \
        return value;                                                                \
    }
#define CUDA_EMULATOR_SHUFFLES(T)                                    \
    CUDA_EMULATOR_SHUFFLE(__shfl_sync, "idx", 31, int, T)            \
    CUDA_EMULATOR_SHUFFLE(__shfl_up_sync, "up", 0, unsigned, T)      \
    CUDA_EMULATOR_SHUFFLE(__shfl_down_sync, "down", 31, unsigned, T) \
    CUDA_EMULATOR_SHUFFLE(__shfl_xor_sync, "bfly", 31, int, T)
// `Bits` is an integer of T's size.
#define CUDA_EMULATOR_EXCHANGES(T, Bits)                                                      \
    CUDA_EMULATOR_SHUFFLES(T)                                                                 \
    CUDA_EMULATOR_COLLECTIVE(unsigned, __match_any_sync, T, "match.any.sync.b64 %0, %1, %2;", \
                             "l"(long(__builtin_bit_cast(Bits, value))))                      \
    CUDA_EMULATOR_INLINE unsigned __match_all_sync(unsigned mask, T value, int* equal) {      \
        const unsigned alike = __match_any_sync(mask, value);                                 \
        *equal = alike == __ballot_sync(mask, 1);                                             \
        return *equal != 0 ? alike : 0;                                                       \
    }
CUDA_EMULATOR_EXCHANGES(int, int)
CUDA_EMULATOR_EXCHANGES(unsigned, int)
CUDA_EMULATOR_EXCHANGES(float, int)
CUDA_EMULATOR_EXCHANGES(long, long)
CUDA_EMULATOR_EXCHANGES(unsigned long, long)
CUDA_EMULATOR_EXCHANGES(long long, long)
CUDA_EMULATOR_EXCHANGES(unsigned long long, long)
CUDA_EMULATOR_EXCHANGES(double, long)

#define CUDA_EMULATOR_REDUCE(name, T, type)                \
    CUDA_EMULATOR_COLLECTIVE(T, __reduce_##name##_sync, T, \
                             "redux.sync." #name "." #type " %0, %1, %2;", "r"(value))
CUDA_EMULATOR_REDUCE(add, int, s32)
CUDA_EMULATOR_REDUCE(min, int, s32)
CUDA_EMULATOR_REDUCE(max, int, s32)
CUDA_EMULATOR_REDUCE(add, unsigned, u32)
CUDA_EMULATOR_REDUCE(min, unsigned, u32)
CUDA_EMULATOR_REDUCE(max, unsigned, u32)
CUDA_EMULATOR_REDUCE(and, unsigned, b32)
CUDA_EMULATOR_REDUCE(or, unsigned, b32)
CUDA_EMULATOR_REDUCE(xor, unsigned, b32)
