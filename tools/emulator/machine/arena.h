// What machine/memory.cpp asks of the address space.
#pragma once

#include "machine/memory.h"

namespace cuda_emulator {

// Sets the region's base, or returns false.
bool give_place(Region& region);
void take_place(Region& region);
Region* region_in_arena(const void* pointer);

}  // namespace cuda_emulator
