// Listens to a block's dry run, and counts what each instruction asks of a card.
#include <cmath>

#include "model/assembler.h"
#include "model/flights.h"
#include "model/tally.h"
#include "model/transactions.h"

namespace cuda_emulator {
namespace {

// A GPU joins a warp's atomics on shared memory if each adds 1.
bool adds_one(const Warp& warp, const WarpAccess& access) {
    const Instruction& instruction = *access.instruction;
    bool all = access.kind == Access::Count && instruction.type.kind != 'f';
    each_lane(all ? access.lanes : 0, [&](int lane) {
        all &= warp.get(instruction.operands[instruction.count - 1], lane) == 1;
    });
    return all;
}

// How far apart the lanes' addresses lie, if they jump by ever different steps, and else 0.
double random_span_of(const WarpAccess& access) {
    std::uint64_t lowest = ~std::uint64_t{0}, highest = 0, last = 0, last_jump = 0;
    int changes = 0;
    each_lane(access.lanes, [&](int lane) {
        const std::uint64_t step = access.offsets[lane] - std::exchange(last, access.offsets[lane]);
        changes += int{step + 128 > 256 && std::exchange(last_jump, step) != step};
        lowest = std::min(lowest, last), highest = std::max(highest, last);
    });
    return changes > 6 ? double(highest - lowest) : 0;
}

class BlockCounter final : public DryRun {
public:
    Tally* tally = nullptr;

    BlockCounter() {
        for (size_t unit = 0; unit < std::size(units_); ++unit)
            units_[unit] = demand_of(Unit(unit));
    }

    void accessed(const Warp& warp, const WarpAccess& access) override {
        const Region& region = *access.region;
        memory_ = region.constant                 ? Memory::Constant
                  : region.space == Space::Shared ? Memory::Shared
                                                  : Memory::Global;
        Counters& own = counters_of(*access.instruction);
        own.kind = access.kind;
        const bool by_one = adds_one(warp, access);
        const Traffic traffic = memory_ == Memory::Global   ? sectors_of(access)
                                : memory_ == Memory::Shared ? wavefronts_of(access, by_one)
                                                            : addresses_of(access);
        own.traffic.add(traffic);
        // One such instruction makes several requests, and no lane waits for them.
        if (access.instruction->is_asynchronous) own.alive += traffic.lanes;
        if (const double waste = traffic.transactions - traffic.ideal + traffic.lanes / 64;
            waste > own.worst) {
            own.worst = waste;
            own.array = region.name, own.width = access.bytes;
            own.example.assign(32, -1);
            each_lane(access.lanes,
                      [&](int lane) { own.example[lane] = long(access.offsets[lane]); });
        }
        if (memory_ == Memory::Global) add_global(own, access, progress_[warp.number]);
        if (access.instruction->is_asynchronous && access.owner < 0 && access.bytes == 16)
            add_split_sectors(own, access);
        if (memory_ == Memory::Shared)
            occupy(own, Demand::L1, traffic.transactions * c.cycle_ns(), c.shared_latency_ns);
        // An instruction can name a constant as it would a register.
        if (memory_ == Memory::Constant && traffic.transactions > 1)
            occupy(own, Demand::Constants, traffic.transactions * c.constant_ns,
                   c.shared_latency_ns);
        if (access.kind > Access::Write) add_atomic(own, access, by_one);
    }

    void executed(const Warp& warp, const Instruction& instruction) override {
        const Unit unit = instruction.unit;
        if (unit == Unit::Memory && memory_ == Memory::None) add_local(warp, instruction);
        const double cost =
            unit == Unit::IntDivision ? cost_of_division(warp, instruction) : instruction.cost;
        if (unit != Unit::Free || memory_ != Memory::None) {
            Counters& own = counters_of(instruction);
            if (memory_ == Memory::None)
                own.traffic.add({1, 0, 0, double(__builtin_popcount(warp.active))});
            if (memory_ == Memory::None || !instruction.is_asynchronous)
                own.alive += __builtin_popcount(warp.alive);
            own.cost += cost;
            instructions_ += cost * units_[int(unit)].arithmetic();
        }
        const Demand& each = units_[int(unit)];
        // A warp has one of its multiprocessor's four quarters.
        Latency::Step step{{cost * each[Demand::Delay]}, 4 * cost * each.arithmetic(), -1};
        if (memory_ != Memory::None && !instruction.is_asynchronous)
            step = {waited_, step.issue_ns + busy_ns_,
                    memory_ < Memory::Constant ? int(memory_) : -1};
        latency_.executed(warp, instruction, step);
        memory_ = Memory::None, waited_ = {}, busy_ns_ = 0;
    }

    void waited(const Warp& warp, unsigned cycles) override {
        latency_.wait(warp, cycles * c.cycle_ns());
    }

    void barrier_reached() override {
        latency_.pass_barrier();
        tally->barriers += 1;
    }

    void operation_began(const Operation& operation) override {
        latency_.begin(operation);
        flights_.begin(operation);
    }
    void operation_ended(const Operation& operation, unsigned lanes,
                         const Barrier* barrier) override {
        flights_.end(operation, lanes);
        latency_.end(operation, barrier);
    }
    void arrived(const Warp& warp, const Barrier& barrier) override {
        latency_.arrive(warp, barrier);
    }
    void phase_ended(const Barrier& barrier) override { latency_.end_phase(barrier); }
    void passed(const Warp& warp, const Barrier& barrier) override { latency_.pass(warp, barrier); }

    // Blocks on one multiprocessor share what their shared memory leaves of its L1 cache.
    void begin_block(const Launch& launch) {
        const double together = std::min<double>(
            resident_blocks(launch), std::ceil(double(launch.blocks()) / c.multiprocessors));
        l1_bytes_ = c.shared_bytes / together -
                    double(launch.shared_bytes + launch.kernel.static_shared_bytes);
        warps_ = std::ceil(double(launch.threads()) / 32);
        std::ranges::fill(progress_, 0);
        seen_ = {};
    }

    void end_block() {
        tally->bytes_in_flight =
            std::max(tally->bytes_in_flight, std::exchange(flights_, {}).most());
        const Chain chain = latency_.end_block();
        tally->blocks += 1;
        tally->all_blocks = tally->all_blocks + chain;
        tally->longest_block.keep_longer(chain);
        tally->instructions += instructions_;
        tally->most_instructions =
            std::max(tally->most_instructions, std::exchange(instructions_, 0));
    }

private:
    Counters& counters_of(const Instruction& instruction) {
        Counters& own = tally->counters[address_of(&instruction) + int(memory_)];
        own.instruction = &instruction, own.memory = memory_;
        return own;
    }

    // The request keeps a part of the multiprocessor busy, and is answered when that is done.
    void occupy(Counters& own, Demand::Part part, double ns, double latency_ns) {
        own.of_memory[part] += ns;
        busy_ns_ = std::max(ns - c.cycle_ns(), 0.0);
        waited_ = {latency_ns + busy_ns_};
        own.of_memory[Demand::Delay] += waited_.ns;
    }

    // Warps take turns here, but run side by side on a GPU. So how long ago a line was used goes by
    // how many lines each warp has asked for.
    bool is_in_l1(double used_at, double now) const {
        return std::min(std::fabs(now - used_at) * warps_ * 128, 64.0 * double(seen_.size())) <
               l1_bytes_;
    }

    void add_global(Counters& own, const WarpAccess& access, double& progress) {
        Region& region = *access.region;
        const bool reads = access.kind != Access::Write, writes = access.kind != Access::Read;
        const double span = access.is_contiguous ? 0 : random_span_of(access);
        const bool is_async = access.instruction->is_asynchronous;
        const bool passes_l1 = is_async && !access.instruction->text->has("ca");
        const bool may_hit =
            !writes && !access.instruction->is_volatile && !passes_l1 && span < c.shared_bytes;
        Footprint& footprint = tally->footprints[&region];
        std::uintptr_t line = 0, far_line = 0;
        double lines = 0, far_lines = 0, far_sectors = 0;
        Pieces(access, access.lanes, 32).each([&](std::uintptr_t sector, unsigned lanes) {
            lines += std::exchange(line, sector / 4) != sector / 4 ? 1 : 0;
            Seen& seen = seen_[sector / 2];
            const std::uint8_t bit = 1 << sector % 2, before = seen.uses;
            if (!is_in_l1(std::exchange(seen.used_at, progress), progress)) seen.in_l1 = 0;
            const bool hits = may_hit && (seen.in_l1 & bit) != 0;
            seen.in_l1 |= bit;
            seen.uses |= (reads ? bit : 0) | (writes ? 4 * bit : 0);
            tally->sectors_touched += (before & 5 * bit) == 0 ? 1 : 0;
            if (hits) return;
            far_sectors += 1;
            far_lines += std::exchange(far_line, sector / 4) != sector / 4 ? 1 : 0;
            if (region.space == Space::Pinned) return void(tally->link_bytes[int{writes}] += 32);
            const size_t offset = std::min(32 * sector - address_of(region.base), region.size);
            footprint.begin = std::min(footprint.begin, offset);
            footprint.end = std::max(footprint.end, offset + 32);
            footprint.touched += before == 0 ? 64 : 0;
            footprint.read += reads && before == 0 ? 64 : 0;
            footprint.written += writes && before < 4 ? 64 : 0;
            footprint.stored += writes ? lanes * access.bytes : 0;
        });
        const double line_ns = !writes ? c.line_load_ns
                               : reads ? c.line_atomic_ns
                                       : c.line_store_ns;
        own.of_memory[is_async ? Demand::AsyncBytes : Demand::L2Bytes] +=
            far_sectors * 32 / (is_async ? c.async_gbs : c.cache_gbs);
        own.of_memory[Demand::L2Requests] +=
            std::max(far_lines * line_ns, writes ? far_sectors * c.sector_store_ns() : 0);
        footprint.random_lines +=
            span != 0 ? std::max(far_lines, far_sectors / 2) * (writes ? 2 : 1) : 0;
        footprint.random_span = std::max(footprint.random_span, span);
        if (passes_l1) return;
        occupy(own, Demand::L1, lines * c.cycle_ns(), far_lines != 0 ? 0 : c.l1_latency_ns);
        progress += lines;
        waited_.far_loads = far_lines != 0 ? 1 : 0;
    }

    // A `cp.async` tells its source and then its destination. A sector that does not land in one
    // piece is asked for twice, which costs as much as a whole line more.
    void add_split_sectors(Counters& own, const WarpAccess& access) {
        if (memory_ == Memory::Global) return void(last_source_ = access);
        if (access.instruction != last_source_.instruction) return;
        const auto together = [](const WarpAccess& end, int lane) {
            return end.offsets[lane] / 32 == end.offsets[lane + 1] / 32;
        };
        const unsigned both = access.lanes & last_source_.lanes;
        each_lane(both & both >> 1, [&](int lane) {
            if (together(last_source_, lane) && !together(access, lane))
                own.of_memory[Demand::AsyncBytes] += 128 / c.async_gbs;
        });
    }

    // nvcc joins a warp's integer atomics if they all have one address.
    void add_atomic(Counters& own, const WarpAccess& access, bool adds_one) {
        const Pieces targets(access, access.lanes, access.bytes);
        const bool floats = access.instruction->type.kind == 'f',
                   is_shared = memory_ == Memory::Shared;
        const bool joined = is_shared ? adds_one : !floats && targets.distinct() == 1;
        const unsigned repeats = targets.count - targets.distinct();
        own.contended += joined ? 0 : repeats;
        if (is_shared)
            return void(own.of_memory[Demand::L1] +=
                        floats ? (1 + repeats) * c.shared_float_ns : 0);
        unsigned in_sector = 0;
        std::uintptr_t sector = 0;
        targets.each([&](std::uintptr_t target, unsigned times) {
            times = joined ? 1 : times;
            if (std::exchange(sector, target * access.bytes / 32) != sector) in_sector = 0;
            Tally::Atomics& unit = tally->atomics[sector / 16];
            unit.operations += times - std::min(times, in_sector);
            unit.on_one_float += floats && repeats + 1 == targets.count ? times : 0;
            unit.blocks += std::exchange(unit.last_block, tally->blocks) != tally->blocks ? 1 : 0;
            in_sector = std::max(in_sector, times);
        });
    }

    // The lanes' words at one offset make a line. Stores go on to the L2 cache.
    void add_local(const Warp& warp, const Instruction& instruction) {
        WarpAccess access{
            nullptr, &instruction, instruction.access, 4, warp.active, false, -1, nullptr, {}};
        each_lane(warp.active, [&](int lane) {
            const std::uint64_t address = warp.get(instruction.operands[instruction.results], lane);
            access.offsets[lane] =
                (address + instruction.offset - local_window) / 4 * 128 + 4 * lane;
        });
        if (access.offsets[__builtin_ctz(warp.active)] > 32 * most_local_bytes) return;
        const double words = std::max(instruction.bytes() / 4, 1U),
                     lines = words * Pieces(access, access.lanes, 128).distinct(),
                     sectors = words * Pieces(access, access.lanes, 32).distinct();
        memory_ = Memory::Local;
        Counters& own = counters_of(instruction);
        own.kind = instruction.access, own.width = instruction.bytes();
        own.traffic.add({1, sectors, 4 * words, double(__builtin_popcount(warp.active))});
        occupy(own, Demand::L1, lines * c.cycle_ns(), c.l1_latency_ns);
        if (instruction.access != Access::Read)
            own.of_memory[Demand::L2Requests] += std::max(sectors, 2 * lines) * c.sector_store_ns();
    }

    // Most of a division works out the divisor's reciprocal, which the compiler keeps.
    double cost_of_division(const Warp& warp, const Instruction& instruction) {
        const std::uint32_t* divisor = warp.lanes<std::uint32_t>(instruction.operands[2]);
        const std::uint64_t mark = divisor[__builtin_ctz(warp.active)] + (warp.block->serial << 32);
        return std::exchange(last_divisor_[warp.number], mark) == mark ? 0.35 : 1;
    }

    const Card& c = some_card();
    Demand units_[int(Unit::Units)];
    Latency latency_;
    Flights flights_;
    // Of the running instruction.
    Memory memory_ = Memory::None;
    WarpAccess last_source_ = {};
    Chain waited_;
    double busy_ns_ = 0;
    // Of the block.
    double instructions_ = 0;
    std::uint64_t last_divisor_[32] = {};
    double progress_[32] = {}, warps_ = 0, l1_bytes_ = 0;
    struct Seen {
        std::uint8_t uses, in_l1;  // A bit for each sector that is read, then for those written.
        double used_at;
    };
    std::unordered_map<std::uintptr_t, Seen> seen_;  // By 64 bytes.
};

}  // namespace

bool count_block(Launch& launch, std::uint64_t block, Tally& tally,
                 std::uint64_t most_instructions) {
    static BlockCounter& counter = *new BlockCounter;
    counter.begin_block(launch);
    counter.tally = &tally;
    const bool ended = dry_run(launch, block, counter, most_instructions);
    counter.end_block();
    return ended;
}

}  // namespace cuda_emulator
