// Stacks to run emulated threads on, and a quick way from one to another.
#pragma once

#include <cstddef>

namespace cuda_emulator {

struct Fiber {
    // A GPU gives a thread at most 512 KiB of local memory.
    static constexpr size_t stack_size = size_t{640} << 10;
    void** saved = nullptr;  // Where its registers lie while it is not running.
    char* stack = nullptr;
};

// The first switch to the new fiber calls `entry`.
Fiber* make_fiber(void (*entry)(Fiber&));
void switch_fiber(Fiber& from, Fiber& to) __asm__("cuda_emulator_switch_fiber");

}  // namespace cuda_emulator
