// Atomics. Emulated threads take turns, so each is a plain update that the race check is told of.
// They exist for CUDA's types alone, and are templates so that a program's own overload wins.
#pragma once

#include "element.h"
#include "vectors.h"

namespace cuda_emulator {

enum class Atomic {
    Count,     // Add and its like: a plain read beside it sees a total that is not finished.
    Converge,  // Min, max and bit operations: programs peek at the value first, and rightly.
    Exchange   // Likewise, and locks are made of these.
};
// A GPU joins some of a warp's atomics, by what they are given.
enum class Operand : unsigned char { Integer, One, Float };
template <class T>
[[gnu::always_inline]] inline Operand operand_of(T value) {
    if constexpr (std::is_integral_v<T>) return value == 1 ? Operand::One : Operand::Integer;
    return Operand::Float;
}
void atomic_access(const void* address, size_t bytes, Atomic kind, Operand operand,
                   const void* caller);

}  // namespace cuda_emulator

#define CUDA_EMULATOR_ATOMIC_NAMED(name, T, kind, result, ...)                        \
    template <class = void>                                                           \
    CUDA_EMULATOR_UNCHECKED T name(T* address, __VA_ARGS__ __VA_OPT__(, ) T value) {  \
        cuda_emulator::atomic_access(address, sizeof(T), cuda_emulator::Atomic::kind, \
                                     cuda_emulator::operand_of(value),                \
                                     __builtin_return_address(0));                    \
        const T old = *address;                                                       \
        *address = (result);                                                          \
        return old;                                                                   \
    }
#define CUDA_EMULATOR_ATOMIC(T, name, ...)                   \
    CUDA_EMULATOR_ATOMIC_NAMED(name, T, __VA_ARGS__)         \
    CUDA_EMULATOR_ATOMIC_NAMED(name##_block, T, __VA_ARGS__) \
    CUDA_EMULATOR_ATOMIC_NAMED(name##_system, T, __VA_ARGS__)

#define CUDA_EMULATOR_ATOMIC_LOGIC(T)                                       \
    CUDA_EMULATOR_ATOMIC(T, atomicMin, Converge, value < old ? value : old) \
    CUDA_EMULATOR_ATOMIC(T, atomicMax, Converge, value > old ? value : old) \
    CUDA_EMULATOR_ATOMIC(T, atomicAnd, Converge, (old & value))             \
    CUDA_EMULATOR_ATOMIC(T, atomicOr, Converge, old | value)                \
    CUDA_EMULATOR_ATOMIC(T, atomicXor, Converge, old ^ value)
#define CUDA_EMULATOR_ATOMIC_CAS(T) \
    CUDA_EMULATOR_ATOMIC(T, atomicCAS, Exchange, old == expected ? value : old, T expected)
#define CUDA_EMULATOR_ATOMIC_INTEGER(T)                    \
    CUDA_EMULATOR_ATOMIC_LOGIC(T)                          \
    CUDA_EMULATOR_ATOMIC_CAS(T)                            \
    CUDA_EMULATOR_ATOMIC(T, atomicAdd, Count, old + value) \
    CUDA_EMULATOR_ATOMIC(T, atomicExch, Exchange, value)

CUDA_EMULATOR_ATOMIC_INTEGER(int)
CUDA_EMULATOR_ATOMIC_INTEGER(unsigned)
CUDA_EMULATOR_ATOMIC_INTEGER(unsigned long long)
CUDA_EMULATOR_ATOMIC_LOGIC(long long)
CUDA_EMULATOR_ATOMIC_CAS(unsigned short)
CUDA_EMULATOR_ATOMIC(int, atomicSub, Count, old - value)
CUDA_EMULATOR_ATOMIC(unsigned, atomicSub, Count, old - value)
CUDA_EMULATOR_ATOMIC(unsigned, atomicInc, Count, old >= value ? 0 : old + 1)
CUDA_EMULATOR_ATOMIC(unsigned, atomicDec, Count, old == 0 || old > value ? value : old - 1)
CUDA_EMULATOR_ATOMIC(float, atomicExch, Exchange, value)
CUDA_EMULATOR_ATOMIC(float, atomicAdd, Count, old + value)
CUDA_EMULATOR_ATOMIC(double, atomicAdd, Count, old + value)
CUDA_EMULATOR_ATOMIC(float2, atomicAdd, Count, (float2{old.x + value.x, old.y + value.y}))
CUDA_EMULATOR_ATOMIC(float4, atomicAdd, Count,
                     (float4{old.x + value.x, old.y + value.y, old.z + value.z, old.w + value.w}))
