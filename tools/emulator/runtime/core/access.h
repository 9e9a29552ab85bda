// The first look at each load and store. Nearly all are plainly inside a region, or on a stack.
#pragma once

#include "core/observer.h"

namespace cuda_emulator {

// The region that a kernel's access lies in, if its block has entered that already.
[[gnu::always_inline]] inline Region* plain_region(const Access& access) {
    Region* region = arena_region(access.address);
    const bool plain = region != nullptr && region->holds(access.address, access.bytes) &&
                       region->block == running->block->serial;
    return plain ? region : nullptr;
}

// Whether an access with no plain region may concern an observer all the same.
[[gnu::always_inline]] inline bool needs_a_look(const void* address) {
    if (mode == Mode::Kernel)
        return address_of(address) - address_of(running->fiber->stack) >= Fiber::stack_size;
    return mode == Mode::Host && (in_arena(address) || may_be_registered(address));
}

// Takes that look. It returns a region if observers should hear of a kernel's access inside it.
Region* look_at(const Access& access);

}  // namespace cuda_emulator
