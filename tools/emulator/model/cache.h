// What the L2 cache holds, from one piece of work to the next.
#pragma once

#include "model/tally.h"

namespace cuda_emulator {

struct MemoryUse {
    double bytes = 0;  // To and from the card's memory, if the cache began empty.
    double ns = 0;
    double reads_missing = 0;  // The share of reads that wait for it.
};

// Both also note what is now in the cache.
MemoryUse use_memory(const Tally& tally);
double ns_to_stream(const Region& region, size_t offset, size_t bytes);

}  // namespace cuda_emulator
