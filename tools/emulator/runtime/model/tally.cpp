#include "model/tally.h"

#include <cmath>

#include "model/card.h"
#include "model/transactions.h"

namespace cuda_emulator {
namespace {

// What nvcc's code is like: how far it unrolls a loop, and the instructions that the source hides.
constexpr long unrolled = 4;
constexpr double to_start = 8, for_a_pass = 0.3, for_a_branch = 1, for_an_access = 1.5;
constexpr double shared_latency_cycles = 30, shuffle_cycles = 25;

void add(Traffic& sum, const Traffic& more, double weight) {
    sum.requests += weight * more.requests;
    sum.transactions += weight * more.transactions;
    sum.ideal += weight * more.ideal;
    sum.lanes += weight * more.lanes;
}

void add(Path& sum, const Path& more, double weight = 1) {
    sum.ns += weight * more.ns;
    sum.far_loads += weight * more.far_loads;
}

const Card& constants() {
    static const Card unknown = [] {
        Card any;
        any.clock_khz = 1;
        return any;
    }();
    return card() != nullptr ? *card() : unknown;
}

void keep_longer(Path& longest, const Path& other) {
    if (other.with(constants().l2_latency_ns) > longest.with(constants().l2_latency_ns))
        longest = other;
}

}  // namespace

Spot& Tally::spot_of(const Request& request) {
    const Key key{request.code, request.kind, request.region != nullptr && request.is_shared()};
    const auto known = spots.find(key);
    return known != spots.end() ? known->second : spots[key] = {site_of(request.code)};
}

bool Tally::add_global(const Issued& issued, double weight) {
    Region& region = *issued.request->region;
    const bool reads = issued.request->kind != Request::Store,
               writes = issued.request->kind != Request::Load;
    Footprint& footprint = footprints[&region];
    std::uintptr_t line = 0, far_line = 0;
    Pieces(issued, issued.request->lanes, 32).each([&](std::uintptr_t sector, unsigned lanes) {
        l1_cycles += std::exchange(line, sector / 4) != sector / 4 ? weight : 0;
        const std::uint8_t own = 1 << sector % 2, before = seen_[sector / 2];
        seen_[sector / 2] |= (reads ? own : 0) | (writes ? 4 * own : 0);
        sectors_touched += (before & 5 * own) == 0 ? weight : 0;
        if (!writes && (before & 5 * own) != 0 && !issued.request->is_volatile) return;
        l2_sectors += weight;
        if (std::exchange(far_line, sector / 4) != sector / 4)
            (!writes ? l2_load_lines : reads ? l2_atomic_lines : l2_store_lines) += weight;
        if (region.space == Space::Pinned) return void(link_bytes[int{writes}] += 32 * weight);
        const size_t offset = std::min(32 * sector - address_of(region.base), region.size);
        footprint.begin = std::min(footprint.begin, offset);
        footprint.end = std::max(footprint.end, offset + 32);
        footprint.touched += before == 0 ? 64 * weight : 0;
        footprint.read += reads && before == 0 ? 64 * weight : 0;
        footprint.written += writes && before < 4 ? 64 * weight : 0;
        footprint.stored += writes ? weight * lanes * issued.bytes : 0;
    });
    return far_line != 0;
}

// nvcc joins a warp's integer atomics if they all have one address.
void Tally::add_atomic(const Issued& issued, double weight) {
    const Request& request = *issued.request;
    const Pieces targets(issued, request.lanes, issued.bytes);
    const bool floats = request.operand == Operand::Float;
    const bool joined =
        request.is_shared() ? request.operand == Operand::One : !floats && targets.distinct() == 1;
    if (!joined) spot_of(request).contended += weight * (targets.count - targets.distinct());
    unsigned in_sector = 0;
    std::uintptr_t sector = 0;
    targets.each([&](std::uintptr_t target, unsigned times) {
        times = joined ? 1 : times;
        if (request.is_shared()) return;
        if (std::exchange(sector, target * issued.bytes / 32) != sector) in_sector = 0;
        Atomics& unit = atomics[sector / 16];
        unit.operations += weight * (times - std::min(times, in_sector));
        unit.on_one_float += floats && targets.distinct() == 1 ? weight * times : 0;
        unit.blocks += std::exchange(unit.last_block, blocks) != blocks ? 1 : 0;
        in_sector = std::max(in_sector, times);
    });
    if (request.is_shared() && floats)
        shared_float_atomics += weight * (1 + targets.count - targets.distinct());
}

void Tally::land(Round& round, Path& path) {
    add(path, round.far ? Path{0, 1} : Path{round.near_ns, 0});
    round.loads.clear();
    round.near_ns = 0;
    round.far = false;
}

void Tally::add_access(const Issued& issued, double weight, unsigned alive, Path& path) {
    const Request& request = *issued.request;
    if (request.region->constant) return;
    instructions += weight * (request.is_shared() ? 1 : for_an_access);
    const Traffic traffic = request.is_shared() ? wavefronts_of(issued) : sectors_of(issued);
    Spot& spot = spot_of(request);
    add(spot.traffic, traffic, weight);
    spot.alive += weight * alive;
    if (const double waste = traffic.transactions - traffic.ideal + traffic.lanes / 64;
        waste > spot.worst) {
        spot.worst = waste;
        spot.array = request.region->name != nullptr ? request.region->name : "";
        spot.example.assign(32, -1);
        spot.example_bytes = issued.bytes;
        each_lane(request.lanes, [&](int lane) {
            spot.example[lane] = long(issued.address(lane) - address_of(request.region->base));
        });
    }
    const bool far = !request.is_shared() && add_global(issued, weight);
    if (request.is_shared()) l1_cycles += weight * traffic.transactions;
    if (request.kind == Request::Atomic) {
        add_atomic(issued, weight);
        land(rounds_[0], path);
    }
    Round& round = rounds_[int{request.is_shared()}];
    if (request.kind != Request::Load) {
        // What was fetched ahead has had the time since then to arrive.
        if (request.is_shared() && rounds_[0].far && !rounds_[1].loads.empty()) {
            path.ns -= std::min(path.ns - rounds_[0].began_ns, constants().l2_latency_ns);
            land(rounds_[0], path);
        }
        const auto blocks_it = [&](const Request* load) {
            return optimiser_.may_alias(request, *load);
        };
        if (request.kind == Request::Atomic || std::ranges::any_of(round.loads, blocks_it))
            land(round, path);
        return;
    }
    if (!request.is_shared() && issued.bytes == 16) wide_bytes += weight * 16 * traffic.lanes;
    if (request.dependent || request.is_volatile ||
        std::ranges::count(round.loads, request.code, &Request::code) >= unrolled)
        land(round, path);
    round.loads.push_back(&request);
    round.began_ns = path.ns;
    round.far |= far;
    round.near_ns =
        std::max(round.near_ns, request.is_shared() ? shared_latency_cycles * constants().cycle_ns()
                                                    : constants().l1_latency_ns);
}

void Tally::add_warp(const WarpLog& log, unsigned warp, unsigned alive) {
    const Card& c = constants();
    const double weight = log.scale();
    extrapolated |= weight > 1;
    Path path;
    for (const Issued& issued : optimiser_.run(log.in_order())) {
        const Request& request = *issued.request;
        if (request.kind == Request::Wait) {
            path.ns += request.bytes * c.cycle_ns();
        } else if (request.kind == Request::Work) {
            const Mark mark = request.mark;
            const double own = mark.instructions + (mark.is_unrolled ? 0
                                                    : mark.is_pass   ? for_a_pass
                                                                     : for_a_branch);
            (mark.doubles ? double_instructions : instructions) += weight * own;
            path.ns +=
                mark.chained * c.chain_ns + (mark.instructions - mark.chained) * c.cycle_ns();
            Spot& spot = spot_of(request);
            add(spot.traffic, {1, own, own, double(__builtin_popcount(request.lanes))}, weight);
            spot.alive += weight * alive;
        } else {
            add_access(issued, weight, alive, path);
        }
    }
    for (Round& round : rounds_) land(round, path);
    add(warps_[warp], path, weight);
}

void Tally::add_meeting(unsigned warp) {
    instructions += 1;
    l1_cycles += 1;
    warps_[warp].ns += shuffle_cycles * constants().cycle_ns();
}

void Tally::end_phase(bool at_barrier) {
    Path longest;
    for (Path& warp : warps_) keep_longer(longest, std::exchange(warp, {}));
    add(block_, longest);
    if (!at_barrier) return;
    block_.ns += constants().barrier_ns;
    barriers += 1;
}

void Tally::end_block(size_t shared) {
    end_phase(false);
    blocks += 1;
    shared_bytes = std::max(shared_bytes, shared);
    instructions += to_start * std::ceil(double(launch.threads()) / 32);
    add(all_blocks, block_);
    keep_longer(longest_block, std::exchange(block_, {}));
    seen_ = {};
}

Counts Tally::counts() const {
    Counts all{.sectors_touched = scale() * sectors_touched,
               .wide_bytes_loaded = scale() * wide_bytes};
    for (const auto& [key, spot] : spots) {
        const auto [code, kind, shared] = key;
        if (kind <= Request::Atomic)
            add((shared ? all.shared : all.global)[kind], spot.traffic, scale());
    }
    return all;
}

}  // namespace cuda_emulator
