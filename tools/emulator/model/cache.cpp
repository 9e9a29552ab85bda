#include "model/cache.h"

#include <deque>

namespace cuda_emulator {
namespace {

struct Extent {
    const Region* region;
    size_t begin, end;
    double bytes;
};
EMULATOR_STATE std::deque<Extent> cached;  // The latest first.

// The share of an extent that the cache holds, for work that touches `together` bytes in all.
double share_cached(const Extent& wanted, double together) {
    double since = 0, found = 0;
    for (const Extent& one : cached) {
        since += one.bytes;
        if (one.region != wanted.region || one.end <= wanted.begin || one.begin >= wanted.end)
            continue;
        const double overlap =
            double(std::min(one.end, wanted.end) - std::max(one.begin, wanted.begin));
        const double fill = std::max(since, together) / some_card().half_cached_bytes;
        found +=
            overlap / double(wanted.end - wanted.begin) * std::clamp((1.3 - fill) / 0.6, 0.0, 1.0);
    }
    return std::min(found, 1.0);
}

void remember(const Extent& extent) {
    std::erase_if(cached, [&](const Extent& one) {
        const size_t middle = (one.begin + one.end) / 2;
        return one.region == extent.region && middle >= extent.begin && middle < extent.end &&
               one.end - one.begin <= 2 * (extent.end - extent.begin);
    });
    cached.push_front(extent);
    if (cached.size() > 64) cached.pop_back();
}

Extent extent_of(const Region* region, const Footprint& own) {
    return {region, own.begin, own.end, std::min(own.touched, double(own.end - own.begin))};
}

}  // namespace

// Blocks that share bytes mostly do so soon after each other, so memory sends those once, though
// all wait for it. Random accesses instead find only the part of their array that fits.
MemoryUse use_memory(const Tally& tally) {
    const Card& c = some_card();
    double together = 0, read = 1;
    for (const auto& [region, own] : tally.footprints) together += extent_of(region, own).bytes;
    MemoryUse use;
    for (const auto& [region, own] : tally.footprints) {
        if (own.touched == 0) continue;
        const Extent extent = extent_of(region, own);
        const double uncached = 1 - share_cached(extent, together),
                     miss = uncached * extent.bytes / own.touched;
        // What is only partly written must be fetched first.
        const double fetched =
            std::max(own.read, own.stored < 0.75 * own.written ? own.written : 0);
        const double random_misses =
            own.random_lines * std::max(1 - 0.6 * c.half_cached_bytes / (own.random_span + 1), 0.0);
        use.bytes +=
            std::max(extent.bytes / own.touched * (fetched + own.written), 64 * random_misses);
        use.ns +=
            std::max(miss * (fetched + own.written) / c.memory_gbs, random_misses * c.line_miss_ns);
        use.reads_missing += std::min(std::max(uncached * own.read, 64 * random_misses), own.read);
        read += own.read;
    }
    use.reads_missing /= read;
    for (const auto& [region, own] : tally.footprints) {
        if (own.touched != 0) remember(extent_of(region, own));
    }
    return use;
}

double ns_to_stream(const Region& region, size_t offset, size_t bytes) {
    const Extent extent{&region, offset, offset + bytes, double(bytes)};
    const double hit = share_cached(extent, extent.bytes);
    remember(extent);
    return extent.bytes * (hit / some_card().cache_gbs + (1 - hit) / some_card().memory_gbs);
}

}  // namespace cuda_emulator
