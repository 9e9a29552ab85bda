// The way in for an access that g++ gives no hook of its own size.
#pragma once

#include "core/memory.h"

namespace cuda_emulator {

void on_range(const void* address, size_t bytes, Access::Kind kind, const void* caller);

}  // namespace cuda_emulator
