// A kernel takes a fixed time, plus a little more than the largest of several limits.
#include "model/durations.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "model/card.h"

namespace cuda_emulator {
namespace {

// Limits that are close add up a little. The higher this power, the less.
constexpr double power = 4, memory_power = 2.5;

struct Extent {
    const Region* region;
    size_t begin, end;
    double bytes;
};
EMULATOR_STATE std::deque<Extent> cached;  // The latest first.

// The share of an extent that the L2 cache holds, for work that touches `together` bytes in all.
double share_cached(const Extent& wanted, double together) {
    double since = 0, found = 0;
    for (const Extent& one : cached) {
        since += one.bytes;
        if (one.region != wanted.region || one.end <= wanted.begin || one.begin >= wanted.end)
            continue;
        const double overlap =
            double(std::min(one.end, wanted.end) - std::max(one.begin, wanted.begin));
        const double fill = std::max(since, together) / card()->half_cached_bytes;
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

struct MemoryUse {
    double missed = 0, read = 0, read_missed = 0;
};

// Of a sample of blocks, an extent falls short by about one step from sample to sample.
MemoryUse use_memory(const Tally& tally) {
    std::vector<std::pair<Extent, Footprint>> all;
    double together = 0;
    for (const auto& [region, sampled] : tally.footprints) {
        if (sampled.touched == 0) continue;
        const size_t slack =
            tally.scale() > 1 ? (sampled.end - sampled.begin) / size_t(2 * tally.blocks) : 0;
        Extent extent{region, sampled.begin - std::min(slack, sampled.begin),
                      std::min(sampled.end + slack, region->size + 32), 0};
        together += extent.bytes =
            std::min(tally.scale() * sampled.touched, double(extent.end - extent.begin));
        all.emplace_back(extent, sampled);
    }
    MemoryUse use;
    for (const auto& [extent, sampled] : all) {
        const double miss = 1 - share_cached(extent, together),
                     each = extent.bytes / sampled.touched;
        // What is only partly written must be fetched first.
        const double fetched =
            std::max(sampled.read, sampled.stored < 0.75 * sampled.written ? sampled.written : 0);
        use.missed += miss * each * (fetched + sampled.written);
        use.read += tally.scale() * sampled.read;
        use.read_missed += miss * each * sampled.read;
    }
    for (const auto& one : all) remember(one.first);
    return use;
}

double atomics_ns(const Tally& tally) {
    double longest = 0;
    for (const auto& [unit, one] : tally.atomics) {
        const double scale = one.blocks > std::max(1.0, tally.blocks / 4) ? tally.scale() : 1;
        longest = std::max(longest, scale * std::max(one.operations * card()->near_atomic_ns,
                                                     one.on_one_float * card()->same_atomic_ns));
    }
    return longest;
}

}  // namespace

Prediction predict_kernel(const Tally& tally) {
    const Card& c = *card();
    const double blocks = double(tally.launch.blocks()),
                 warps = std::ceil(double(tally.launch.threads()) / 32);
    const double all = tally.scale(), counted = blocks / all;
    const double on_busiest = std::ceil(blocks / c.multiprocessors), busiest = on_busiest / counted;
    const double resident =
        std::max(blocks_that_fit(tally.launch.threads(), tally.shared_bytes), 1);
    const MemoryUse memory = use_memory(tally);
    // Loads that are in flight together wait for the slowest.
    const double missing = std::min(2 * memory.read_missed / std::max(memory.read, 1.0), 1.0);
    const double far_ns = c.l2_latency_ns + missing * (c.memory_latency_ns - c.l2_latency_ns);
    const double waves = on_busiest / resident;
    const double each_block_ns = tally.all_blocks.with(far_ns) / counted,
                 longest_ns = tally.longest_block.with(far_ns);
    // A block also keeps its place while its own bytes flow, while it starts, and while it drains.
    const double flowing_ns = (tally.l2_sectors / 2 + (tally.barriers != 0 ? tally.l1_cycles : 0)) *
                              c.cycle_ns() / counted;
    const double staying_ns =
        std::max(waves * (each_block_ns + flowing_ns + warps * c.warp_ns + 2 * c.l2_latency_ns),
                 longest_ns + flowing_ns);

    Prediction prediction{
        0, std::min(blocks / c.multiprocessors, resident) * warps * 32 / c.resident_threads,
        int(resident)};
    prediction.limits = {
        {"memory", memory.missed / c.memory_gbs},
        {"cache", all * std::max(32 * tally.l2_sectors / c.cache_gbs,
                                 tally.l2_load_lines * c.line_load_ns +
                                     tally.l2_store_lines * c.line_store_ns +
                                     tally.l2_atomic_lines * c.line_atomic_ns)},
        {"l1", busiest * (tally.l1_cycles * c.cycle_ns() +
                          tally.shared_float_atomics * c.shared_float_ns)},
        {"arithmetic",
         busiest * (tally.instructions * c.float_ns + tally.double_instructions * c.double_ns +
                    tally.barriers * warps * c.float_ns * 4)},
        {"latency", std::max(waves * each_block_ns, longest_ns)},
        {"blocks", std::max(blocks * c.block_ns, on_busiest * warps * c.warp_ns)},
        {"atomics", atomics_ns(tally)},
        {"link", all * std::max(tally.link_bytes[0], tally.link_bytes[1]) / c.zero_copy_gbs},
    };
    for (auto& [name, time] : prediction.limits) {
        time /= 1000;
        if (name != "memory" && name != "latency") prediction.us += std::pow(time, power);
    }
    // These two add up more, since a busy memory also answers later.
    const double together = std::pow(prediction.limits["memory"], memory_power) +
                            std::pow(staying_ns / 1000, memory_power);
    prediction.us += std::pow(together, power / memory_power);
    prediction.us = c.kernel_us + std::pow(prediction.us, 1 / power);
    return prediction;
}

double predict_transfer(const Step& step) {
    const Card& c = *card();
    const auto on_host = [](Space space) {
        return space == Space::Pageable || space == Space::Pinned;
    };
    const double bytes = double(step.bytes);
    double device_ns = 0;
    for (const void* end : {step.from, step.to}) {
        const Region* region = find_region(end);
        if (region == nullptr || on_host(region->space)) continue;
        const Extent extent{region, region->offset(end), region->offset(end) + step.bytes, bytes};
        const double hit = share_cached(extent, bytes);
        device_ns += bytes * (hit / c.cache_gbs + (1 - hit) / c.memory_gbs);
        remember(extent);
    }
    // The host itself stages a pageable upload, in the call.
    const double ns =
        step.action == Action::Memset || (!on_host(step.from_space) && !on_host(step.to_space))
            ? device_ns
        : step.to_space == Space::Pageable || on_host(step.from_space) == on_host(step.to_space)
            ? bytes / c.pageable_down_gbs
        : step.from_space == Space::Pageable
            ? std::min(bytes, 1e6) / c.upload_gbs
            : bytes / (on_host(step.to_space) ? c.download_gbs : c.upload_gbs);
    return (ns == device_ns ? c.kernel_us : c.copy_us) + ns / 1000;
}

}  // namespace cuda_emulator
