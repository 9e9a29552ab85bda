// What the stand-in for malloc offers the rest of the runtime.
#pragma once

#include <cstddef>

namespace cuda_emulator {

// The size of the malloc or new block that starts here, or ~0 if that is not known.
size_t heap_block_size(const void* pointer);

}  // namespace cuda_emulator
