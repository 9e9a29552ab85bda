// The first look at an access. Nearly all are a thread's own locals or plain host memory.
#pragma once

#include "checks.h"

namespace cuda_emulator {

[[gnu::always_inline]] inline void on_access(const void* address, size_t bytes, Access::Kind kind,
                                             const void* caller) {
    if (mode == Mode::Kernel) {
        if (reinterpret_cast<std::uintptr_t>(address) - running.stack >= stack_size)
            kernel_access({address, bytes, kind, caller});
    } else if (mode == Mode::Host && (in_arena(address) || may_be_registered(address))) {
        host_access({address, bytes, kind, caller});
    }
}

}  // namespace cuda_emulator
