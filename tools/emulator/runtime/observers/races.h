// data-race: two threads of one launch touch a location with nothing to order them.
//
// Each location keeps a stamp of one read, one write and one atomic: the epoch, the thread, the
// kind and the code. A new epoch begins with each launch, block, barrier and meeting of lanes, so
// comparing a stamp with those tells whether that access is ordered before now.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>

#include "observers/race_reports.h"

namespace cuda_emulator {

struct RaceCells {
    std::uint64_t* stamps[3] = {};  // Reads, writes, atomics. Each is made when it is first needed.
    unsigned shift = 4;             // A cell is 16 bytes, until smaller pieces are touched.
    std::uint64_t floor = 0;        // Stamps below this are of earlier launches.
    bool explained = false;
};

class Races : public RegionObserver<RaceCells> {
public:
    void freed(Region& region) override {
        judge_pending();
        for (std::uint64_t*& stamps : of(region).stamps) std::free(std::exchange(stamps, nullptr));
    }
    void explained(Region& region) override { of(region).explained = true; }

    void block_began(const Block& block) override {
        if (block.id == 0) {
            block_starts_.clear();
            launch_ = &block.launch;
            fenced_ = warps_synced_ = false;
        }
        next_epoch();
        block_starts_.push_back(block_ = barrier_ = now_);
        locked_at_ = 0;
    }

    void work_ended(const Work&) override {
        judge_pending();
        std::erase_if(races_, [&](const Race& race) {
            return race.region == dynamic_shared && of(*race.region).explained;
        });
        if (!races_.empty())
            RaceReports::report(std::exchange(races_, {}), *launch_, warps_synced_);
        if (dynamic_shared != nullptr) of(*dynamic_shared).explained = false;
    }
    void finished(int) override { work_ended({}); }

    void entered(const Block&, Region& region) override {
        of(region).floor = region.space == Space::Shared ? block_ : block_starts_[0];
    }

    void barrier_reached(const Block&) override {
        next_epoch();
        barrier_ = now_;
    }

    // CUDA promises an order only for __syncwarp, but right programs lean on a shuffle's too.
    void lanes_met(const Block& block, const WarpCall& call, unsigned lanes) override {
        next_epoch();
        warps_synced_ |= call.op == WarpOp::Sync;
        if (call.op == WarpOp::ActiveMask) return;
        if (lanes == block.alive[block.warp]) return void(warp_ = now_);
        std::uint64_t joined[32] = {};
        each_lane(lanes, [&](int lane) {
            for (int i = 0; i < 32; ++i) joined[i] = std::max(joined[i], known_[lane][i]);
        });
        each_lane(call.mask, [&](int lane) { joined[lane] = now_; });
        each_lane(lanes, [&](int lane) { std::copy_n(joined, 32, known_[lane]); });
    }

    void fenced() override { fenced_ = true; }
    // An atomic after another thread's fence may be how this block takes a lock or learns that it
    // is the last. From there on it counts as ordered after all that ran before.
    void used_atomic() override {
        judge_pending();
        locked_at_ = fenced_ ? now_ + epoch : locked_at_;
    }

    [[gnu::always_inline]] bool settles(Region& region, size_t offset, const Access& access) {
        RaceCells& cells = of(region);
        const int list = list_of(access);
        std::uint64_t* own = cells.stamps[list];
        const size_t i = offset / access.bytes;
        const auto is_settled = [&](int other) __attribute__((always_inline)) {
            return other == list || cells.stamps[other] == nullptr ||
                   settled(cells, cells.stamps[other][i]) || is_own(cells.stamps[other][i]);
        };
        if (own == nullptr || access.bytes != size_t{1} << cells.shift ||
            offset % access.bytes != 0 || !is_settled(0) || !is_settled(1) || !is_settled(2))
            return false;
        if (settled(cells, own[i]) || is_own(own[i])) {
            own[i] = stamp_of(access);
            return true;
        }
        return access.kind != Access::Write && own[i] - barrier_ >= now_ - barrier_;
    }

    void accessed(Region& region, size_t offset, const Access& access) {
        fit(region, offset, access);
        RaceCells& cells = of(region);
        bool raced = false;
        for (size_t i = offset >> cells.shift; i < (offset + access.bytes) >> cells.shift; ++i) {
            for (const std::uint64_t* earlier :
                 {cells.stamps[1], cells.stamps[2], cells.stamps[0]}) {
                if (raced || earlier == nullptr || ordered(cells, earlier[i])) continue;
                raced = conflict(kind_of(earlier[i]), access.kind);
                if (raced) found(region, i, earlier[i], access);
            }
            // An unordered access stays: whatever is unordered with this one is so with that too.
            std::uint64_t& own = cells.stamps[list_of(access)][i];
            if (ordered(cells, own)) own = stamp_of(access);
        }
    }

private:
    static constexpr unsigned kind_shift = 24, thread_shift = 26, epoch_shift = 36;
    static constexpr std::uint64_t epoch = std::uint64_t{1} << epoch_shift;

    static int list_of(const Access& access) { return access.kind < 2 ? access.kind : 2; }
    static unsigned thread_of(std::uint64_t stamp) { return stamp >> thread_shift & 1023; }
    static Access::Kind kind_of(std::uint64_t stamp) {
        return Access::Kind(stamp >> kind_shift & 3);
    }

    // The stamp has the low bits of the code's address, and all of a program's code is near.
    static const void* code_of(std::uint64_t stamp, const void* near) {
        const auto distance = static_cast<std::int64_t>((stamp - address_of(near)) << 40) >> 40;
        return static_cast<const char*>(near) + distance;
    }

    [[gnu::always_inline]] std::uint64_t stamp_of(const Access& access) const {
        return now_ | std::uint64_t{running->id} << thread_shift | access.kind << kind_shift |
               (address_of(access.caller) & 0xffffff);
    }

    // Whether a launch's end or a barrier lies between that access and now.
    [[gnu::always_inline]] bool settled(const RaceCells& cells, std::uint64_t stamp) const {
        return stamp < cells.floor || stamp - block_ < barrier_ - block_;
    }

    [[gnu::always_inline]] bool is_own(std::uint64_t stamp) const {
        return stamp >> thread_shift == (now_ >> thread_shift | running->id);
    }

    bool ordered(const RaceCells& cells, std::uint64_t stamp) const {
        if (settled(cells, stamp) || stamp < locked_at_) return true;
        const unsigned thread = thread_of(stamp), own = running->id;
        return stamp >= block_ && thread / 32 == own / 32 &&
               (thread == own || stamp < std::max(warp_, known_[own % 32][thread % 32]));
    }

    // Running out of epochs forgets past accesses. That can hide a race but never invents one.
    void next_epoch() {
        judge_pending();
        now_ += epoch;
        if (now_ < -2 * epoch) return;
        for (Region* region : live_regions()) freed(*region);
        for (RaceCells& cells : states) cells.floor = epoch;
        std::fill(block_starts_.begin(), block_starts_.end(), now_ = block_ = barrier_ = epoch);
        locked_at_ = warp_ = 0;
        std::memset(known_, 0, sizeof known_);
    }

    // Makes sure of cells that are fine enough for this access.
    void fit(const Region& region, size_t offset, const Access& access) {
        RaceCells& cells = of(region);
        const unsigned old = cells.shift;
        cells.shift = std::min<unsigned>(old, __builtin_ctzl(offset | access.bytes));
        const size_t count = (region.capacity >> cells.shift) + 1;
        for (std::uint64_t*& stamps : cells.stamps) {
            const bool needed = &stamps == &cells.stamps[list_of(access)];
            if (stamps == nullptr ? !needed : cells.shift == old) continue;
            std::uint64_t* coarse = std::exchange(stamps, zeroed_words(count));
            for (size_t i = 0; coarse != nullptr && i < count; ++i)
                stamps[i] = coarse[i >> (old - cells.shift)];
            std::free(coarse);
        }
    }

    static bool conflict(Access::Kind earlier, Access::Kind later) {
        if (earlier == Access::Write || later == Access::Write) return true;
        return (earlier == Access::Read && later == Access::Count) ||
               (earlier == Access::Count && later == Access::Read);
    }

    // Whether one thread has read several cells here, with this code, since the last barrier.
    bool reads_in_loop(const Region& region, std::uint64_t stamp, size_t bytes) {
        const std::uint64_t* reads = of(region).stamps[0];
        const size_t cells = std::min<size_t>(region.size >> of(region).shift, 1 << 16);
        return kind_of(stamp) == Access::Read &&
               size_t(std::count(reads, reads + cells, stamp)) << of(region).shift > bytes;
    }

    void found(Region& region, size_t cell, std::uint64_t stamp, const Access& access) {
        if (access.writes()) judge_pending();
        const void* code = code_of(stamp, access.caller);
        const bool stores = access.kind == Access::Write && kind_of(stamp) == Access::Write;
        auto race = std::find_if(races_.begin(), races_.end(), [&](const Race& one) {
            return one.second.code == access.caller && one.first.code == code &&
                   one.first.kind == kind_of(stamp) && one.second.kind == access.kind;
        });
        const bool is_new = race == races_.end();
        Race example{&region,
                     access,
                     {kind_of(stamp), code, is_new ? site_of(code) : race->first.site,
                      running->block->id, thread_of(stamp)},
                     {access.kind, access.caller, is_new ? here() : race->second.site,
                      running->block->id, running->id},
                     stamp < block_                              ? Race::Blocks
                     : thread_of(stamp) / 32 == running->id / 32 ? Race::OneWarp
                                                                 : Race::OneBlock,
                     running->block->barriers_passed != 0 ? running->barrier : nullptr};
        if (stamp < block_)
            example.first.block =
                std::upper_bound(block_starts_.begin(), block_starts_.end(), stamp) -
                block_starts_.begin() - 1;
        const std::uint64_t* reads = of(region).stamps[0];
        example.updates =
            stores && reads != nullptr && reads[cell] >> thread_shift == stamp >> thread_shift;
        example.same_value = stores;
        if (is_new) {
            example.in_loop = reads_in_loop(region, stamp, access.bytes);
            race = races_.insert(race, example);
        }
        ++race->count;
        if (!stores) return widen(*race, example);
        // The hook comes before the store, so its value is known only later.
        pending_ = {example, size_t(race - races_.begin()),
                    std::string(static_cast<const char*>(access.address), access.bytes)};
    }

    static void widen(Race& race, Race example) {
        if (std::pair(!example.same_value, example.scope) <=
            std::pair(!race.same_value, race.scope))
            return;
        example.count = race.count;
        example.in_loop = race.in_loop;
        example.wasteful = race.wasteful;
        race = example;
    }

    // A store of the same value is harmless. Several places in one block are a sign of a wrong
    // index.
    void judge_pending() {
        if (!pending_) return;
        auto [example, index, old] = std::move(*pending_);
        pending_.reset();
        Race& race = races_[index];
        example.same_value = std::memcmp(example.access.address, old.data(), old.size()) == 0;
        const bool is_flag = old.find_first_not_of('\0', old[0] == 1 ? 1 : 0) == std::string::npos;
        race.wasteful |= !is_flag && example.region->space != Space::Shared &&
                         race.last_block == block_ && race.last_address != example.access.address;
        widen(race, example);
        race.last_block = block_;
        race.last_address = example.access.address;
    }

    struct Pending {
        Race example;
        size_t index;
        std::string old;
    };

    std::uint64_t now_ = 0, block_ = 0, barrier_ = 0, locked_at_ = 0;
    // Stamps of the present warp are ordered if below `warp_`, or below known_[this lane][theirs].
    std::uint64_t warp_ = 0, known_[32][32] = {};
    std::vector<std::uint64_t> block_starts_;
    bool fenced_ = false;  // A thread of this launch has published its writes.
    bool warps_synced_ = false;
    const Launch* launch_ = nullptr;
    std::vector<Race> races_;
    std::optional<Pending> pending_;
};

}  // namespace cuda_emulator
