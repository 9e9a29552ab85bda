// data-race: two threads of one launch touch a location with nothing to order them.
#pragma once

#include "checks.h"
#include "shadow.h"

namespace cuda_emulator {

// The new value of a cell that this launch has touched before.
std::uint32_t revisit(Region& region, size_t index, const Access& access);

// Records an access in the region's cells. Returns whether any byte of it had ever been written.
[[gnu::always_inline]] inline bool check_race(Region& region, size_t offset, const Access& access) {
    const bool writes = access.kind != Access::Read;
    const std::uint32_t fresh =
        stamps.current << cell::stamp_shift | access.kind | (writes ? cell::initialised : 0);
    std::uint32_t seen = 0;
    const size_t end = (offset + access.bytes) >> region.cell_shift;
    for (size_t i = offset >> region.cell_shift; i < end; ++i) {
        const std::uint32_t old = region.cells[i];
        seen |= old;
        region.cells[i] = old >> cell::stamp_shift < stamps.launch
                              ? fresh | (old & cell::initialised)
                              : revisit(region, i, access);
        if (writes && region.writers != nullptr) region.writers[i] = access.caller;
    }
    return (seen & cell::initialised) != 0;
}

}  // namespace cuda_emulator
