// What the rewriter adds for the sake of counts and times.
#pragma once

namespace cuda_emulator {

// Whether the running block is one that is counted. A constant, as threadIdx is.
extern __thread const bool counting __asm__("cuda_emulator_counting");

// A thread begins a function, a branch or a pass of a loop.
struct Mark {
    unsigned short instructions,
        chained;                 // The second are those that each wait for the one before.
    unsigned char vector_bytes;  // Of the widest vector type that the function names.
    bool doubles, is_pass, is_unrolled;
};
void reached(Mark mark);
void crossed_loop(bool inwards);

#ifndef CUDA_EMULATOR_TWINS
#define CUDA_EMULATOR_IF_COUNTING(call) \
    if (!__builtin_is_constant_evaluated() && counting) call
#else
#define CUDA_EMULATOR_IF_COUNTING(call)
#endif

[[gnu::always_inline]] constexpr void mark([[maybe_unused]] Mark mark) {
    CUDA_EMULATOR_IF_COUNTING(reached(mark));
}

struct Loop {
    [[gnu::always_inline]] constexpr Loop() { CUDA_EMULATOR_IF_COUNTING(crossed_loop(true)); }
    [[gnu::always_inline]] constexpr ~Loop() { CUDA_EMULATOR_IF_COUNTING(crossed_loop(false)); }
};

// While one is `allowed`, the host may run code that has no hooks.
struct Unwatched {
    Unwatched();
    ~Unwatched();
    bool allowed = false, sealing = false;
    unsigned long issued_before;
};

// Runs a host's loop at full speed, or returns false. The driver puts the second compilation's in
// the place of the first's.
template <int line, class Body>
[[gnu::noipa]] bool twin([[maybe_unused]] const Body& body) {
#ifdef CUDA_EMULATOR_TWINS
    const Unwatched unwatched;
    if (unwatched.allowed) body();
    return unwatched.allowed;
#else
    return false;
#endif
}

}  // namespace cuda_emulator
