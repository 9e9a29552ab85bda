// What the stand-ins for g++'s hooks and for malloc offer the rest of the runtime.
#pragma once

#include "core/memory.h"

namespace cuda_emulator {

// The size of the malloc or new block that starts here, or ~0 if that is not known.
size_t heap_block_size(const void* pointer);
// The way in for an access of any size.
void on_range(const void* address, size_t bytes, Access::Kind kind, const void* caller);

}  // namespace cuda_emulator
