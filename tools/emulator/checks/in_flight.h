// data-race: shared memory is touched while an asynchronous copy or a `wgmma` is still using it.
//
// What comes before such an operation begins, or after it ends, is left to races.h.
#pragma once

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {

// Four bytes of shared memory.
struct BusyWord {
    const Operation* writer = nullptr;
    const Instruction* reader = nullptr;  // The latest of them.
    std::uint16_t writing_lane = 0, readers = 0;
};

class InFlight : public RegionObserver<std::vector<BusyWord>> {
public:
    void block_began(const Block&) override {
        if (std::exchange(accesses_, 0) == 0) return;
        for (const Region* region : used_) std::ranges::fill(of(*region), BusyWord());
    }

    void operation_began(const Operation& operation) override {
        if (std::ranges::count(memory_observers, this) == 0) memory_observers.push_back(this);
        each_word(operation, ~0U, [&](BusyWord& word, const WarpAccess& access, int lane) {
            ++accesses_;
            if (access.kind == Access::Read)
                return void((word.reader = operation.instruction, ++word.readers));
            word.writer = &operation, word.writing_lane = access.thread_of(lane);
        });
    }

    void operation_ended(const Operation& operation, unsigned lanes, const Barrier*) override {
        each_word(operation, lanes, [&](BusyWord& word, const WarpAccess& access, int) {
            --accesses_;
            if (access.kind == Access::Read) --word.readers;
            if (word.writer == &operation) word.writer = nullptr;
        });
    }

    void memory_accessed(Warp& warp, const WarpAccess& access) override {
        const std::vector<BusyWord>& words = of(*access.region);
        if (accesses_ == 0 || words.empty()) return;
        each_lane(access.lanes, [&](int lane) {
            const size_t offset = access.offsets[lane];
            for (size_t i = offset / 4; 4 * i < offset + access.bytes; ++i) {
                if (words[i].writer != nullptr ||
                    (words[i].readers != 0 && access.kind != Access::Read))
                    return found(warp, access, lane, words[i]);
            }
        });
    }

private:
    void each_word(const Operation& operation, unsigned lanes, const auto& action) {
        operation.each_access(lanes, [&](const WarpAccess& access) {
            std::vector<BusyWord>& words = of(*access.region);
            if (words.empty())
                words.resize(access.region->capacity / 4 + 1), used_.push_back(access.region);
            each_lane(access.lanes, [&](int lane) {
                const size_t offset = access.offsets[lane];
                for (size_t i = offset / 4; 4 * i < offset + access.bytes; ++i)
                    action(words[i], access, lane);
            });
        });
    }

    static std::string advice_on_copy(const Operation& copy, int lane, const Access& access) {
        const Block& block = *running->block;
        const bool is_own = running->id == 32 * copy.warp->number + lane;
        if (copy.kind == Operation::BulkLoad)
            return "a stage is ready once a wait on its mbarrier has passed, for the right phase "
                   "and "
                   "after expect_tx with all its bytes; it may be filled again once every reader "
                   "has released it, at an mbarrier or a __syncthreads";
        if (access.writes())
            return "commit the copy and wait for it before these bytes are written again";
        // With no barrier since it began, a reader in another warp may just as well be late.
        if (running->warp != copy.warp && block.barriers_passed == copy.barriers_passed)
            return "if this read is of the stage's old contents, put a __syncthreads() between it "
                   "and "
                   "the copy that overwrites them; if of the new, commit the copy, wait for it, "
                   "and "
                   "then call __syncthreads()";
        // Groups that were committed after the wait have no bearing on its number.
        const unsigned later =
            copy.groups_at_wait != 0
                ? copy.groups_at_wait
                : block.asynchrony->committed[copy.warp->number][Operation::Copy][lane] -
                      copy.groups[lane];
        if (later == 0 || copy.missed_a_wait)
            return "a wait covers only copies that were committed before it; commit it first, and "
                   "then wait";
        return text(
                   "the copy is committed, but not waited for; a wait's number is how many of the "
                   "latest groups may stay in flight, so here it must be %s%u",
                   later > 1 ? "at most " : "", later - 1) +
               (copy.groups_at_wait == 1
                    ? ", or else each step must commit a group, even an empty one"
                    : "") +
               (is_own ? "" : "; a __syncthreads() is no such wait, and belongs after it");
    }

    static void found(Warp& warp, const WarpAccess& all, int lane, const BusyWord& word) {
        Region& region = *all.region;
        const Access access = all.of(lane);
        // Two copies of the same bytes do no harm.
        if (word.writer != nullptr && word.readers == 0 && all.kind == Access::Write &&
            all.stored(warp, lane) == std::string_view(region.data + all.offsets[lane], all.bytes))
            return;
        if (faults.repeats("data-race", access.code)) return;
        announce(&Observer::explained, region);
        focus(warp, *all.instruction, all.thread_of(lane));
        const Instruction& other =
            word.writer != nullptr ? *word.writer->instruction : *word.reader;
        const char* what = other.unit == Unit::WarpgroupTensor ? "wgmma" : "asynchronous copy";
        Report report("data-race", describe_access(region, access) +
                                       text(" while the %s that %s it was still in flight", what,
                                            word.writer != nullptr ? "writes" : "reads"));
        report.note(allocation_note(region)).note(site_of(other), text("the %s began here", what));
        if (const Instruction* wait = warp.block->asynchrony->vain_waits[warp.number];
            wait != nullptr && !access.writes())
            report.note(site_of(*wait), wrong_phase_advice);
        report.advise(
            word.writer != nullptr
                ? advice_on_copy(*word.writer, word.writing_lane, access)
                : text("this overwrites a stage that is still in use; commit the %s and "
                       "wait for its group, before a barrier that lets the next write begin",
                       what));
        faults.add(std::move(report), access, &region);
    }

    size_t accesses_ = 0;  // Of words, in flight.
    std::vector<const Region*> used_;
};

}  // namespace cuda_emulator
