// Atomics. Emulated threads take turns, so each is a plain update that the race check is told of.
// They are templates so that a program's own overload, such as one for double, wins.
#pragma once

#include "element.h"

namespace cuda_emulator {

enum class Atomic {
    Count,     // Add and its like: a plain read beside it sees a total that is not finished.
    Converge,  // Min, max and bit operations: programs peek at the value first, and rightly.
    Exchange   // Likewise, and locks are made of these.
};
void atomic_access(const void* address, size_t bytes, Atomic kind, const void* caller);

}  // namespace cuda_emulator

#define CUDA_EMULATOR_ATOMIC(name, kind, result)                                      \
    template <class T>                                                                \
    CUDA_EMULATOR_UNCHECKED T name(T* address, std::type_identity_t<T> value) {       \
        cuda_emulator::atomic_access(address, sizeof(T), cuda_emulator::Atomic::kind, \
                                     __builtin_return_address(0));                    \
        const T old = *address;                                                       \
        *address = (result);                                                          \
        return old;                                                                   \
    }

CUDA_EMULATOR_ATOMIC(atomicAdd, Count, old + value)
CUDA_EMULATOR_ATOMIC(atomicSub, Count, old - value)
CUDA_EMULATOR_ATOMIC(atomicInc, Count, old >= value ? 0 : old + 1)
CUDA_EMULATOR_ATOMIC(atomicDec, Count, old == 0 || old > value ? value : old - 1)
CUDA_EMULATOR_ATOMIC(atomicMin, Converge, value < old ? value : old)
CUDA_EMULATOR_ATOMIC(atomicMax, Converge, value > old ? value : old)
CUDA_EMULATOR_ATOMIC(atomicAnd, Converge, (old & value))
CUDA_EMULATOR_ATOMIC(atomicOr, Converge, old | value)
CUDA_EMULATOR_ATOMIC(atomicXor, Converge, old ^ value)
CUDA_EMULATOR_ATOMIC(atomicExch, Exchange, value)
#undef CUDA_EMULATOR_ATOMIC

template <class T>
CUDA_EMULATOR_UNCHECKED T atomicCAS(T* address, std::type_identity_t<T> expected,
                                    std::type_identity_t<T> value) {
    cuda_emulator::atomic_access(address, sizeof(T), cuda_emulator::Atomic::Exchange,
                                 __builtin_return_address(0));
    const T old = *address;
    if (old == expected) *address = value;
    return old;
}

#define atomicAdd_block atomicAdd
#define atomicAdd_system atomicAdd
