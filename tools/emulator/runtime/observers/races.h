// data-race: two threads of one launch touch a location with nothing to order them.
//
// Each location keeps a stamp of one read, one write and one atomic: the epoch, the thread, the
// kind and the code. A new epoch begins with each launch, block and barrier, so comparing a stamp
// with those tells whether that access is ordered before now.
#pragma once

#include <algorithm>

#include "core/faults.h"
#include "core/observer.h"

namespace cuda_emulator {

struct RaceCells {
    std::uint64_t* stamps[3] = {};  // Reads, writes, atomics. Each is made when it is first needed.
    unsigned shift = 4;             // A cell is 16 bytes, until smaller pieces are touched.
    std::uint64_t floor = 0;        // Stamps below this are of earlier launches.
};

class Races : public RegionObserver<RaceCells> {
public:
    void freed(Region& region) override {
        for (std::uint64_t*& stamps : of(region).stamps) std::free(std::exchange(stamps, nullptr));
    }

    void block_began(const Block& block) override {
        if (block.id == 0) block_starts_.clear();
        if (block.id == 0) fenced_ = false;
        next_epoch();
        block_starts_.push_back(block_ = now_);
        locked_at_ = 0;
    }

    void entered(const Block&, Region& region) override {
        of(region).floor = region.space == Space::Shared ? block_ : block_starts_[0];
    }

    void barrier_reached(const Block&) override { next_epoch(); }
    void fenced() override { fenced_ = true; }
    // An atomic after another thread's fence may be how this block takes a lock or learns that it
    // is the last. From there on it counts as ordered after all that ran before.
    void used_atomic() override { locked_at_ = fenced_ ? now_ + epoch : locked_at_; }

    [[gnu::always_inline]] bool settles(Region& region, size_t offset, const Access& access) {
        RaceCells& cells = of(region);
        const int list = list_of(access);
        std::uint64_t* own = cells.stamps[list];
        const size_t i = offset / access.bytes;
        const auto is_settled = [&](int other) __attribute__((always_inline)) {
            return other == list || cells.stamps[other] == nullptr ||
                   settled(cells, cells.stamps[other][i]);
        };
        if (own == nullptr || access.bytes != size_t{1} << cells.shift ||
            offset % access.bytes != 0 || !is_settled(0) || !is_settled(1) || !is_settled(2))
            return false;
        if (!settled(cells, own[i])) return access.kind != Access::Write;
        own[i] = stamp_of(access);
        return true;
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
                if (raced) found(region, earlier[i], access);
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
    static Site code_of(std::uint64_t stamp, const void* near) {
        const auto distance = static_cast<std::int64_t>((stamp - address_of(near)) << 40) >> 40;
        return site_of(static_cast<const char*>(near) + distance);
    }

    [[gnu::always_inline]] std::uint64_t stamp_of(const Access& access) const {
        return now_ | std::uint64_t{running->id} << thread_shift | access.kind << kind_shift |
               (address_of(access.caller) & 0xffffff);
    }

    // Whether a launch's end or a barrier lies between that access and now.
    [[gnu::always_inline]] bool settled(const RaceCells& cells, std::uint64_t stamp) const {
        return stamp < cells.floor || stamp - block_ < now_ - block_;
    }

    bool ordered(const RaceCells& cells, std::uint64_t stamp) const {
        return settled(cells, stamp) || stamp < locked_at_ ||
               (stamp >= block_ && thread_of(stamp) == running->id);
    }

    // Running out of epochs forgets past accesses. That can hide a race but never invents one.
    void next_epoch() {
        now_ += epoch;
        if (now_ < -2 * epoch) return;
        for (Region* region : live_regions()) freed(*region);
        for (RaceCells& cells : states) cells.floor = epoch;
        std::fill(block_starts_.begin(), block_starts_.end(), now_ = block_ = epoch);
        locked_at_ = 0;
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

    static std::string advice(const Region& region, const Access& access, bool both_write) {
        if (region.space == Space::Shared) {
            return both_write
                       ? "give each thread its own element, let one thread write, or use atomicAdd"
                       : "put a __syncthreads() between the write and the read";
        }
        if (region.size <= access.bytes)
            return "to add up one total from many threads, use atomicAdd";
        if (!both_write)
            return "threads run in no fixed order, so write the results to a second array, or use "
                   "a second launch";
        const std::string totals = "; a total or count that threads share needs atomicAdd";
        return (running_launch().threads() == 1
                    ? "each block has one thread, so threadIdx.x is always 0; the order is "
                      "<<<blocks, threads>>> @launch"
                    : "give each element one writer: start at blockIdx.x * blockDim.x + "
                      "threadIdx.x @blocks, and in a loop step by gridDim.x * blockDim.x @stride") +
               (access.writes() ? "" : totals);
    }

    void found(Region& region, std::uint64_t stamp, const Access& access) {
        announce(&Observer::explained, region);
        if (faults.repeats("data-race", access.caller)) return;
        const auto after = std::upper_bound(block_starts_.begin(), block_starts_.end(), stamp);
        const bool wrote = kind_of(stamp) != Access::Read;
        const Site site = here(), other = code_of(stamp, access.caller);
        Report report =
            Report("data-race",
                   describe_access(region, access) + "; " +
                       describe_thread(thread_of(stamp), after - block_starts_.begin() - 1) +
                       (wrote ? " wrote" : " read") + " it, and either may come first",
                   site)
                .note(allocation_note(region));
        const bool same_line = place(other) == place(site);
        if (!same_line)
            report.notes.push_back({other, text("the other %s is here", wrote ? "write" : "read")});
        // A read of what another thread wrote, on the line that writes it, is `x[i] += ...`.
        report.notes.push_back(
            {site, advice(region, access, wrote && (access.writes() || same_line))});
        faults.add(std::move(report), access);
    }

    std::uint64_t now_ = 0, block_ = 0, locked_at_ = 0;
    std::vector<std::uint64_t> block_starts_;
    bool fenced_ = false;  // A thread of this launch has published its writes.
};

}  // namespace cuda_emulator
