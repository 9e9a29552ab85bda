// Adds up what the counted blocks of one launch ask of a card.
#pragma once

#include <map>
#include <unordered_map>

#include "machine/observer.h"
#include "model/latency.h"

namespace cuda_emulator {

// Of one access in the source, or one basic block.
struct Counters {
    Site site;
    Traffic traffic = {};
    double alive = 0;      // Lanes that had not ended, over all requests.
    double contended = 0;  // Atomics that had to wait for another lane's on the same address.
    std::string array = {};
    double worst = -1;               // The waste of the example,
    std::vector<long> example = {};  // and its lanes' offsets, or -1.
    unsigned example_bytes = 0;
};

struct Footprint {
    size_t begin = ~size_t{0}, end = 0;
    double read = 0, written = 0, touched = 0;  // In the 64 bytes by which memory works.
    double stored = 0;                          // The bytes themselves.
};

class Tally final : public DryRun {
public:
    explicit Tally(const Launch& launch) : launch(launch) {}

    void executed(const Warp& warp, const Instruction& instruction) override;
    void accessed(const Warp& warp, const WarpAccess& access) override;
    void waited(const Warp& warp, unsigned cycles) override { latency_.wait(warp, cycles); }
    void barrier_reached() override;
    void end_block();

    // From the counted blocks to the whole launch.
    double scale() const { return work_of_counted != 0 ? work_of_all / work_of_counted : 1; }
    Counts counts() const;

    enum Kind : std::uint8_t { Load, Store, Atomic, Work };
    // The place with its column, the kind of request, and whether it is to shared memory.
    using Key = std::tuple<std::string, Kind, bool>;
    struct Atomics {
        double operations = 0, on_one_float = 0, blocks = 0, last_block = -1;
    };

    const Launch& launch;
    double blocks = 0;
    double work_of_all = 0, work_of_counted = 0;  // In instructions of the checked build.
    size_t shared_bytes = launch.shared_bytes + launch.kernel.static_shared_bytes;
    std::map<Key, Counters> counters;
    std::map<Region*, Footprint> footprints;
    std::unordered_map<std::uintptr_t, Atomics> atomics;  // By the 512 bytes that one unit serves.
    double wide_bytes = 0, sectors_touched = 0;
    double l2_sectors = 0, l2_load_lines = 0, l2_store_lines = 0, l2_atomic_lines = 0;
    double link_bytes[2] = {};  // Read from pinned memory, and written to it.
    double l1_cycles = 0, shared_float_atomics = 0, instructions = 0, double_instructions = 0,
           barriers = 0;
    Chain all_blocks, longest_block;

private:
    Counters& counters_of(const Instruction& instruction, Kind kind, bool is_shared);
    // Returns whether any of it must come from beyond the L1 cache.
    bool add_global(const WarpAccess& access);
    void add_atomic(const WarpAccess& access, bool adds_one);

    Latency latency_;
    Latency::Memory memory_ = Latency::None;  // That the running instruction has touched.
    const Instruction* first_[32] = {};  // Of each warp's basic block, and the cost of that so far.
    double cost_[32] = {};
    std::unordered_map<const Instruction*, Counters*> known_[3];  // Global, shared, and work.
    std::unordered_map<std::uintptr_t, std::uint8_t>
        seen_;  // By 64 bytes: the block's reads and writes.
};

}  // namespace cuda_emulator
