// One 32-bit cell for each word of a region, or for each byte once bytes are touched singly.
//
// A cell holds a stamp and four flags. Each thread gets a new stamp for each phase between
// barriers, and stamps rise in the order in which threads run. Comparing a stamp with those that
// began the launch, the block and the phase thus tells whether that access is ordered before now.
#pragma once

#include "memory.h"
#include "threads.h"

namespace cuda_emulator {

namespace cell {
constexpr std::uint32_t read = 0, written = 1, counted = 2, converged = 3, kind = 3;
constexpr std::uint32_t block_wrote = 4;  // The stamp's block wrote here before it read.
constexpr std::uint32_t initialised = 8;
constexpr unsigned stamp_shift = 4;
}  // namespace cell

struct Stamps {
    std::uint32_t launch = 1, block = 1, phase = 1, current = 1;
    std::uint32_t ordered_below = 1;  // `launch`, or later once this block has passed a lock.
    bool fenced = false;              // A thread of this launch has published its writes.
};
extern Stamps stamps;

void begin_launch();
void begin_block();
void begin_phase();
ThreadId thread_of(std::uint32_t stamp);

// Makes sure of cells that are fine enough for this range.
void fit_cells(Region& region, size_t offset, size_t bytes);
size_t cell_count(const Region& region);
void clear_cells(Region& region);
void drop_cells(Region& region);

}  // namespace cuda_emulator
