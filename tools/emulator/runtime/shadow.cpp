#include "shadow.h"

#include <algorithm>
#include <cstdlib>

#include "checks.h"

namespace cuda_emulator {

Stamps stamps;

namespace {

constexpr std::uint32_t stamp_limit = (1U << (32 - cell::stamp_shift)) - 2048;
std::uint32_t next_stamp = 1;

// A block's first stamp, kept only where barriers break the rule of one stamp a thread.
struct BlockStart {
    std::uint32_t stamp;
    std::uint64_t block;
};
EMULATOR_STATE std::vector<BlockStart> block_starts;

// Running out of stamps forgets past accesses. That can hide a race but never invents one.
void restart_stamps() {
    for (Region* region : live_regions()) {
        if (region->cells == nullptr) continue;
        for (size_t i = 0; i < cell_count(*region); ++i) region->cells[i] &= cell::initialised;
    }
    next_stamp = stamps.launch = stamps.block = stamps.ordered_below = 1;
    block_starts = {{1, running.id.block}};
}

template <class T>
T* resized(T* array, size_t count) {
    void* grown = array == nullptr ? std::calloc(count, sizeof(T))
                                   : std::realloc(static_cast<void*>(array), count * sizeof(T));
    if (grown == nullptr) out_of_host_memory();
    if (array == nullptr) prefer_large_pages(grown, count * sizeof(T));
    return static_cast<T*>(grown);
}

}  // namespace

void begin_launch() {
    stamps.launch = stamps.block = stamps.phase = next_stamp;
    stamps.fenced = false;
    block_starts = {{next_stamp, 0}};
}

void begin_block() {
    if (stamps.phase != stamps.block) block_starts.push_back({next_stamp, running.id.block});
    stamps.block = next_stamp;
    stamps.ordered_below = stamps.launch;
    begin_phase();
}

void begin_phase() {
    if (next_stamp > stamp_limit) restart_stamps();
    stamps.phase = next_stamp;
    next_stamp += static_cast<std::uint32_t>(running.threads);
}

ThreadId thread_of(std::uint32_t stamp) {
    std::uint64_t last_block = running.id.block;
    auto start = block_starts.rbegin();
    for (; start->stamp > stamp; ++start) last_block = start->block - 1;
    const std::uint64_t offset = stamp - start->stamp;
    return {std::min(start->block + offset / running.threads, last_block),
            offset % running.threads};
}

size_t cell_count(const Region& region) { return (region.size + 3) / 4 << (2 - region.cell_shift); }

void fit_cells(Region& region, size_t offset, size_t bytes) {
    const size_t old_count = region.cells != nullptr ? cell_count(region) : 0;
    const unsigned old_shift = region.cell_shift;
    while (((offset | bytes) & ((size_t{1} << region.cell_shift) - 1)) != 0) --region.cell_shift;
    const size_t count = cell_count(region);
    if (count == old_count) return;
    region.cells = resized(region.cells, count);
    if (region.size <= most_shared_bytes) region.writers = resized(region.writers, count);
    for (size_t i = old_count != 0 ? count : 0; i-- > 0;) {
        const size_t whole = i >> (old_shift - region.cell_shift);
        region.cells[i] = region.cells[whole];
        if (region.writers != nullptr) region.writers[i] = region.writers[whole];
    }
}

void drop_cells(Region& region) {
    std::free(region.cells);
    std::free(static_cast<void*>(region.writers));
    region.cells = nullptr;
    region.writers = nullptr;
}

void clear_cells(Region& region) {
    if (region.cells != nullptr) std::fill_n(region.cells, cell_count(region), 0);
}

}  // namespace cuda_emulator
