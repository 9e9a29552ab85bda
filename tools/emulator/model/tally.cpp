#include "model/tally.h"

#include <cmath>

#include "model/card.h"
#include "model/transactions.h"

namespace cuda_emulator {
namespace {

constexpr double to_start = 4;  // Instructions of each warp that PTX does not show.

void add(Traffic& sum, const Traffic& more, double weight = 1) {
    sum.requests += weight * more.requests;
    sum.transactions += weight * more.transactions;
    sum.ideal += weight * more.ideal;
    sum.lanes += weight * more.lanes;
}

// A GPU joins a warp's atomics on shared memory if each adds 1.
bool adds_one(const Warp& warp, const WarpAccess& access) {
    const Instruction& instruction = *access.instruction;
    bool all = access.kind == Access::Count && instruction.type.kind != 'f';
    each_lane(all ? access.lanes : 0, [&](int lane) {
        all &= warp.get(instruction.operands[instruction.count - 1], lane) == 1;
    });
    return all;
}

}  // namespace

Counters& Tally::counters_of(const Instruction& instruction, Kind kind, bool is_shared) {
    Counters*& known = known_[kind == Work ? 2 : int{is_shared}][&instruction];
    if (known == nullptr)
        known = &counters
                     .try_emplace({exact_place(instruction), kind, is_shared},
                                  Counters{site_of(instruction)})
                     .first->second;
    return *known;
}

bool Tally::add_global(const WarpAccess& access) {
    Region& region = *access.region;
    const bool reads = access.kind != Access::Write, writes = access.kind != Access::Read;
    Footprint& footprint = footprints[&region];
    std::uintptr_t line = 0, far_line = 0;
    Pieces(access, access.lanes, 32).each([&](std::uintptr_t sector, unsigned lanes) {
        l1_cycles += std::exchange(line, sector / 4) != sector / 4 ? 1 : 0;
        const std::uint8_t own = 1 << sector % 2, before = seen_[sector / 2];
        seen_[sector / 2] |= (reads ? own : 0) | (writes ? 4 * own : 0);
        sectors_touched += (before & 5 * own) == 0 ? 1 : 0;
        if (!writes && (before & 5 * own) != 0 && !access.instruction->is_volatile) return;
        l2_sectors += 1;
        if (std::exchange(far_line, sector / 4) != sector / 4)
            (!writes ? l2_load_lines : reads ? l2_atomic_lines : l2_store_lines) += 1;
        if (region.space == Space::Pinned) return void(link_bytes[int{writes}] += 32);
        const size_t offset = std::min(32 * sector - address_of(region.base), region.size);
        footprint.begin = std::min(footprint.begin, offset);
        footprint.end = std::max(footprint.end, offset + 32);
        footprint.touched += before == 0 ? 64 : 0;
        footprint.read += reads && before == 0 ? 64 : 0;
        footprint.written += writes && before < 4 ? 64 : 0;
        footprint.stored += writes ? lanes * access.bytes : 0;
    });
    return far_line != 0;
}

// nvcc joins a warp's integer atomics if they all have one address.
void Tally::add_atomic(const WarpAccess& access, bool adds_one) {
    const Pieces targets(access, access.lanes, access.bytes);
    const bool floats = access.instruction->type.kind == 'f',
               is_shared = access.region->space == Space::Shared;
    const bool joined = is_shared ? adds_one : !floats && targets.distinct() == 1;
    if (!joined)
        counters_of(*access.instruction, Atomic, is_shared).contended +=
            targets.count - targets.distinct();
    unsigned in_sector = 0;
    std::uintptr_t sector = 0;
    targets.each([&](std::uintptr_t target, unsigned times) {
        times = joined ? 1 : times;
        if (is_shared) return;
        if (std::exchange(sector, target * access.bytes / 32) != sector) in_sector = 0;
        Atomics& unit = atomics[sector / 16];
        unit.operations += times - std::min(times, in_sector);
        unit.on_one_float += floats && targets.distinct() == 1 ? times : 0;
        unit.blocks += std::exchange(unit.last_block, blocks) != blocks ? 1 : 0;
        in_sector = std::max(in_sector, times);
    });
    if (is_shared && floats) shared_float_atomics += 1 + targets.count - targets.distinct();
}

void Tally::accessed(const Warp& warp, const WarpAccess& access) {
    const Region& region = *access.region;
    if (region.constant) return;
    const bool is_shared = region.space == Space::Shared, by_one = adds_one(warp, access);
    const Traffic traffic = is_shared ? wavefronts_of(access, by_one) : sectors_of(access);
    const Kind kind = Kind(std::min<int>(access.kind, Atomic));
    Counters& own = counters_of(*access.instruction, kind, is_shared);
    add(own.traffic, traffic);
    own.alive += __builtin_popcount(warp.alive);
    if (const double waste = traffic.transactions - traffic.ideal + traffic.lanes / 64;
        waste > own.worst) {
        own.worst = waste;
        own.array = region.name != nullptr ? region.name : "";
        own.example.assign(32, -1);
        own.example_bytes = access.bytes;
        each_lane(access.lanes, [&](int lane) { own.example[lane] = long(access.offsets[lane]); });
    }
    memory_ = is_shared ? Latency::Shared : add_global(access) ? Latency::Far : Latency::Near;
    if (is_shared) l1_cycles += traffic.transactions;
    if (kind == Atomic) add_atomic(access, by_one);
    if (kind == Load && !is_shared && access.bytes == 16) wide_bytes += 16 * traffic.lanes;
}

void Tally::executed(const Warp& warp, const Instruction& instruction) {
    const Latency::Memory memory = std::exchange(memory_, Latency::None);
    if (card() != nullptr) latency_.executed(warp, instruction, memory);
    const Unit unit = instruction.unit;
    if (unit == Unit::Free) return;
    (unit == Unit::Double ? double_instructions : instructions) += instruction.cost;
    if (unit == Unit::Shuffle || (unit == Unit::Memory && memory == Latency::None)) l1_cycles += 1;
    const Instruction*& first = first_[warp.number];
    if (unit != Unit::Branch) {
        first = first != nullptr ? first : &instruction;
        cost_[warp.number] += instruction.cost;
    }
    if (unit != Unit::Branch || first == nullptr) return;
    const double cost = std::exchange(cost_[warp.number], 0);
    Counters& own = counters_of(*std::exchange(first, nullptr), Work, false);
    add(own.traffic, {1, cost, cost, double(__builtin_popcount(warp.active))});
    own.alive += __builtin_popcount(warp.alive);
}

void Tally::barrier_reached() {
    if (card() != nullptr) latency_.pass_barrier();
    barriers += 1;
}

void Tally::end_block() {
    const Chain chain = card() != nullptr ? latency_.end_block() : Chain();
    blocks += 1;
    instructions += to_start * std::ceil(double(launch.threads()) / 32);
    all_blocks = all_blocks + chain;
    longest_block.keep_longer(chain);
    seen_ = {};
}

Counts Tally::counts() const {
    Counts all{.sectors_touched = scale() * sectors_touched,
               .wide_bytes_loaded = scale() * wide_bytes};
    for (const auto& [key, own] : counters) {
        const auto& [place, kind, shared] = key;
        if (kind <= Atomic) add((shared ? all.shared : all.global)[kind], own.traffic, scale());
    }
    return all;
}

}  // namespace cuda_emulator
