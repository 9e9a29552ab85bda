// Adds up what the counted blocks of one launch ask of a card.
#pragma once

#include <map>

#include "model/optimiser.h"

namespace cuda_emulator {

// One access in the code, or one loop or branch.
struct Spot {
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

// A chain of steps that each wait for the one before.
struct Path {
    double ns = 0;
    double far_loads = 0;  // Their latency depends on what the L2 cache holds.

    double with(double far_ns) const { return ns + far_loads * far_ns; }
};

class Tally {
public:
    explicit Tally(const Launch& launch) : launch(launch), optimiser_(launch) {}

    void add_warp(const WarpLog& log, unsigned warp, unsigned alive);
    void add_meeting(unsigned warp);
    void end_phase(bool at_barrier);
    void end_block(size_t shared_bytes);
    // For the whole launch.
    double scale() const { return double(launch.blocks()) / std::max(blocks, 1.0); }
    Counts counts() const;

    // The code, the kind of request, and whether it is to shared memory.
    using Key = std::tuple<const void*, Request::Kind, bool>;
    struct Atomics {
        double operations = 0, on_one_float = 0, blocks = 0, last_block = -1;
    };

    const Launch& launch;
    double blocks = 0;
    size_t shared_bytes = 0;
    bool extrapolated = false;
    std::map<Key, Spot> spots;
    std::map<Region*, Footprint> footprints;
    std::unordered_map<std::uintptr_t, Atomics> atomics;  // By the 512 bytes that one unit serves.
    double wide_bytes = 0, sectors_touched = 0;
    double l2_sectors = 0, l2_load_lines = 0, l2_store_lines = 0, l2_atomic_lines = 0;
    double link_bytes[2] = {};  // Read from pinned memory, and written to it.
    double l1_cycles = 0, shared_float_atomics = 0, instructions = 0, double_instructions = 0,
           barriers = 0;
    Path all_blocks, longest_block;

private:
    // Loads that are in flight together.
    struct Round {
        std::vector<const Request*> loads;
        double near_ns = 0;
        bool far = false;
        double began_ns = 0;  // On the warp's path.
    };

    Spot& spot_of(const Request& request);
    // Returns whether any of it must come from beyond the L1 cache.
    bool add_global(const Issued& issued, double weight);
    void add_atomic(const Issued& issued, double weight);
    void add_access(const Issued& issued, double weight, unsigned alive, Path& path);
    static void land(Round& round, Path& path);

    Optimiser optimiser_;
    Round rounds_[2];  // Of global loads, and of shared ones.
    Path warps_[32], block_;
    std::unordered_map<std::uintptr_t, std::uint8_t>
        seen_;  // By 64 bytes: the block's reads and writes.
};

}  // namespace cuda_emulator
