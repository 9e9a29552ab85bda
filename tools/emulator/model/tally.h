// What some blocks of one launch ask of a card.
#pragma once

#include <unordered_map>

#include "machine/observer.h"
#include "model/latency.h"
#include "model/operations.h"

namespace cuda_emulator {

enum class Memory : std::uint8_t { Global, Shared, Local, Constant, None };

// Of one instruction, in one kind of memory.
struct Counters {
    const Instruction* instruction = nullptr;
    Memory memory = Memory::None;
    Access::Kind kind = Access::Read;
    Traffic traffic = {};  // Each run is a request.
    double cost = 0;       // In the operations of its unit.
    double alive = 0;      // Lanes that had not ended, over all requests.
    double contended = 0;  // Atomics that had to wait for another lane's on the same address.
    Demand of_memory = {};
    // The most wasteful request: its waste, its array, and its lanes' offsets or -1.
    double worst = -1;
    const char* array = nullptr;
    unsigned width = 0;
    std::vector<long> example = {};
};

// Of one array, in bytes.
struct Footprint {
    size_t begin = ~size_t{0}, end = 0;
    double read = 0, written = 0, touched = 0;  // In the 64 bytes by which memory works.
    double stored = 0;                          // The bytes themselves.
    // Lines of requests whose lanes follow no pattern, and how far apart those lie.
    double random_lines = 0, random_span = 0;
};

struct Tally {
    struct Atomics {
        double operations = 0, on_one_float = 0, blocks = 0, last_block = -1;
    };

    // Adds blocks that each stand for `weight` of the launch's.
    void add(const Tally& more, double weight);
    Counts counts() const;

    double blocks = 0;
    std::unordered_map<std::uintptr_t, Counters> counters = {};
    std::map<Region*, Footprint> footprints = {};
    std::unordered_map<std::uintptr_t, Atomics> atomics =
        {};  // By the 512 bytes that one unit serves.
    double sectors_touched = 0, barriers = 0;
    double bytes_in_flight = 0;  // As in Counts.
    double link_bytes[2] = {};   // Read from pinned memory, and written to it.
    Chain all_blocks = {}, longest_block = {};
    double instructions = 0, most_instructions = 0;  // Of all blocks, and of one.
};

// Runs a block's optimised build and adds it to the tally. Returns false if it was given up.
bool count_block(Launch& launch, std::uint64_t block, Tally& tally,
                 std::uint64_t most_instructions);

}  // namespace cuda_emulator
