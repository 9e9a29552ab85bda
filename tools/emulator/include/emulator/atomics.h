// Atomics. They exist for CUDA's types alone, and are templates so that a program's own overload
// wins.
#pragma once

#include "vectors.h"

#define CUDA_EMULATOR_ATOMIC(name, T, operation, letter) \
    template <class = void>                              \
    CUDA_EMULATOR_INLINE T name(T* address, T value) {   \
        asm volatile("atom." operation " %0, [%1], %2;"  \
                     : "=" letter(value)                 \
                     : "l"(address), letter(value)       \
                     : "memory");                        \
        return value;                                    \
    }
#define CUDA_EMULATOR_SWAP(name, T, bits, letter)                    \
    template <class = void>                                          \
    CUDA_EMULATOR_INLINE T name(T* address, T expected, T value) {   \
        asm volatile("atom.cas." bits " %0, [%1], %2, %3;"           \
                     : "=" letter(value)                             \
                     : "l"(address), letter(expected), letter(value) \
                     : "memory");                                    \
        return value;                                                \
    }
#define CUDA_EMULATOR_SUBTRACT(name, T)                \
    template <class = void>                            \
    CUDA_EMULATOR_INLINE T name(T* address, T value) { \
        return atomicAdd(address, T(0U - value));      \
    }
#define CUDA_EMULATOR_SCOPES(define, name, ...) \
    define(name, __VA_ARGS__) define(name##_block, __VA_ARGS__) define(name##_system, __VA_ARGS__)

#define CUDA_EMULATOR_ATOMIC_LOGIC(T, type, bits, letter)                         \
    CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicMin, T, "min." type, letter) \
    CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicMax, T, "max." type, letter) \
    CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicAnd, T, "and." bits, letter) \
    CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicOr, T, "or." bits, letter)   \
    CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicXor, T, "xor." bits, letter)
#define CUDA_EMULATOR_ATOMIC_INTEGER(T, type, bits, letter)                       \
    CUDA_EMULATOR_ATOMIC_LOGIC(T, type, bits, letter)                             \
    CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_SWAP, atomicCAS, T, bits, letter)          \
    CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicAdd, T, "add." type, letter) \
    CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicExch, T, "exch." bits, letter)

CUDA_EMULATOR_ATOMIC_INTEGER(int, "s32", "b32", "r")
CUDA_EMULATOR_ATOMIC_INTEGER(unsigned, "u32", "b32", "r")
CUDA_EMULATOR_ATOMIC_INTEGER(unsigned long long, "u64", "b64", "l")
CUDA_EMULATOR_ATOMIC_LOGIC(long long, "s64", "b64", "l")
CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_SWAP, atomicCAS, unsigned short, "b16", "h")
CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_SUBTRACT, atomicSub, int)
CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_SUBTRACT, atomicSub, unsigned)
CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicInc, unsigned, "inc.u32", "r")
CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicDec, unsigned, "dec.u32", "r")
CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicExch, float, "exch.b32", "f")
CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicAdd, float, "add.f32", "f")
CUDA_EMULATOR_SCOPES(CUDA_EMULATOR_ATOMIC, atomicAdd, double, "add.f64", "d")

// A vector's members are each updated by themselves.
template <class = void>
CUDA_EMULATOR_INLINE float2 atomicAdd(float2* to, float2 value) {
    return {atomicAdd(&to->x, value.x), atomicAdd(&to->y, value.y)};
}
template <class = void>
CUDA_EMULATOR_INLINE float4 atomicAdd(float4* to, float4 value) {
    return {atomicAdd(&to->x, value.x), atomicAdd(&to->y, value.y), atomicAdd(&to->z, value.z),
            atomicAdd(&to->w, value.w)};
}
