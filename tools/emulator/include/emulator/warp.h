// Barriers, and what the lanes of a warp do together.
#pragma once

#include <source_location>

namespace cuda_emulator {

enum class WarpOp {
    Sync,
    Shuffle,
    ShuffleUp,
    ShuffleDown,
    ShuffleXor,
    Ballot,
    Match,
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    ActiveMask
};

// Waits for the lanes in `mask`, and returns this lane's result. `lane` is a shuffle's argument, or
// the line of an __activemask.
long long meet(WarpOp op, unsigned mask, long long value = 0, int lane = 0, int width = 32);

// g++ may copy a call, so barriers are told apart by their place in the source.
using Position = std::source_location;
// Waits for the block, and returns how many of its threads voted.
void barrier(Position position);
int barrier(Position position, bool vote);  // Returns how many voted.

}  // namespace cuda_emulator

// Inlined, so that the runtime's caller is the program's own line.
#define CUDA_EMULATOR_INLINE [[gnu::always_inline]] inline
#define CUDA_EMULATOR_HERE cuda_emulator::Position at = cuda_emulator::Position::current()

CUDA_EMULATOR_INLINE void __syncthreads(CUDA_EMULATOR_HERE) { cuda_emulator::barrier(at); }
CUDA_EMULATOR_INLINE int __syncthreads_count(int vote, CUDA_EMULATOR_HERE) {
    return cuda_emulator::barrier(at, vote != 0);
}
CUDA_EMULATOR_INLINE int __syncthreads_and(int vote, CUDA_EMULATOR_HERE) {
    return cuda_emulator::barrier(at, vote == 0) == 0;
}
CUDA_EMULATOR_INLINE int __syncthreads_or(int vote, CUDA_EMULATOR_HERE) {
    return cuda_emulator::barrier(at, vote != 0) != 0;
}

#define CUDA_EMULATOR_MEET(op, ...) cuda_emulator::meet(cuda_emulator::WarpOp::op, __VA_ARGS__)

CUDA_EMULATOR_INLINE void __syncwarp(unsigned mask = ~0U) { CUDA_EMULATOR_MEET(Sync, mask); }
CUDA_EMULATOR_INLINE unsigned __activemask(int line = __builtin_LINE()) {
    return CUDA_EMULATOR_MEET(ActiveMask, ~0U, 0, line);
}
CUDA_EMULATOR_INLINE unsigned __ballot_sync(unsigned mask, int vote) {
    return CUDA_EMULATOR_MEET(Ballot, mask, vote);
}
CUDA_EMULATOR_INLINE int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}
CUDA_EMULATOR_INLINE int __all_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote == 0) == 0;
}
CUDA_EMULATOR_INLINE int __uni_sync(unsigned mask, int vote) {
    return __any_sync(mask, vote) == __all_sync(mask, vote);
}

// `Bits` is an integer of T's size.
#define CUDA_EMULATOR_SHUFFLE(name, op, Lane, T, Bits)                                            \
    CUDA_EMULATOR_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) {              \
        return __builtin_bit_cast(                                                                \
            T, Bits(CUDA_EMULATOR_MEET(op, mask, __builtin_bit_cast(Bits, value), lane, width))); \
    }
#define CUDA_EMULATOR_SHUFFLES(T, Bits)                                     \
    CUDA_EMULATOR_SHUFFLE(__shfl_sync, Shuffle, int, T, Bits)               \
    CUDA_EMULATOR_SHUFFLE(__shfl_up_sync, ShuffleUp, unsigned, T, Bits)     \
    CUDA_EMULATOR_SHUFFLE(__shfl_down_sync, ShuffleDown, unsigned, T, Bits) \
    CUDA_EMULATOR_SHUFFLE(__shfl_xor_sync, ShuffleXor, int, T, Bits)
#define CUDA_EMULATOR_EXCHANGES(T, Bits)                                                 \
    CUDA_EMULATOR_SHUFFLES(T, Bits)                                                      \
    CUDA_EMULATOR_INLINE unsigned __match_any_sync(unsigned mask, T value) {             \
        return CUDA_EMULATOR_MEET(Match, mask, __builtin_bit_cast(Bits, value));         \
    }                                                                                    \
    CUDA_EMULATOR_INLINE unsigned __match_all_sync(unsigned mask, T value, int* equal) { \
        const unsigned alike = __match_any_sync(mask, value);                            \
        *equal = alike == __ballot_sync(mask, 1);                                        \
        return *equal != 0 ? alike : 0;                                                  \
    }
CUDA_EMULATOR_EXCHANGES(int, int)
CUDA_EMULATOR_EXCHANGES(unsigned, int)
CUDA_EMULATOR_EXCHANGES(float, int)
CUDA_EMULATOR_EXCHANGES(long, long)
CUDA_EMULATOR_EXCHANGES(unsigned long, long)
CUDA_EMULATOR_EXCHANGES(long long, long)
CUDA_EMULATOR_EXCHANGES(unsigned long long, long)
CUDA_EMULATOR_EXCHANGES(double, long)

#define CUDA_EMULATOR_REDUCE(name, op, T)                                   \
    CUDA_EMULATOR_INLINE T __reduce_##name##_sync(unsigned mask, T value) { \
        return T(CUDA_EMULATOR_MEET(op, mask, value));                      \
    }
CUDA_EMULATOR_REDUCE(add, Add, int)
CUDA_EMULATOR_REDUCE(min, Min, int)
CUDA_EMULATOR_REDUCE(max, Max, int)
CUDA_EMULATOR_REDUCE(add, Add, unsigned)
CUDA_EMULATOR_REDUCE(min, Min, unsigned)
CUDA_EMULATOR_REDUCE(max, Max, unsigned)
CUDA_EMULATOR_REDUCE(and, And, unsigned)
CUDA_EMULATOR_REDUCE(or, Or, unsigned)
CUDA_EMULATOR_REDUCE(xor, Xor, unsigned)
