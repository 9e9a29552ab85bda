// deadlock: no thread of a block can go on. bad-matrix: the cause is a matrix instruction that only
// some lanes, or some warps of a warpgroup, have reached.
#pragma once

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {

class Deadlocks : public Observer {
public:
    void deadlocked(Block& block) override {
        std::vector<Waiters> all = waiters_in(block);
        // What waits for a barrier with a name comes first: the others may only be waiting for
        // that.
        std::ranges::stable_sort(all, std::greater(), [](const Waiters& one) {
            return std::pair(one.path.state == Path::Blocked, has_name(one.path));
        });
        const Waiters& first = all[0];
        const bool is_matrix = !has_name(first.path);
        Report report(is_matrix ? "bad-matrix" : "deadlock",
                      (is_matrix ? "" : "the block can go no further: ") + describe(first),
                      site_of(*first.path.next));
        for (const Waiters& one : std::span(all).first(std::min<size_t>(all.size(), 6)).subspan(1))
            report.note(site_of(*one.path.next), describe(one));
        const Asynchrony& state = asynchrony_of(block);
        if (const bool* found = std::ranges::find(state.is_repeated, true);
            found != std::end(state.is_repeated) && !is_matrix)
            report.note(site_of(*state.vain_waits[found - state.is_repeated]), wrong_phase_advice);
        if (block.ended != 0) report.advise(plural(block.ended, "thread") + " had ended");
        faults.add(report.advise(nobody_begins(all) ? first_fill : advice(first.path, block)));
    }

private:
    struct Waiters {
        Path path;
        unsigned first, count;
    };

    static bool has_name(const Path& path) {
        return path.awaited != nullptr && !path.awaited->name.empty();
    }

    static constexpr const char* first_fill =
        "nothing has arrived at either mbarrier yet; a stage starts empty, so its first fill must "
        "not wait, and each later fill waits for the phase before its own";

    // Whether threads wait at two mbarriers, each of which is still as it was initialised.
    static bool nobody_begins(const std::vector<Waiters>& all) {
        const auto is_new = [](const Path& path) {
            return has_name(path) && path.next->text->name() == "mbarrier" &&
                   path.awaited->phase == 0 && path.awaited->missing == path.awaited->expected;
        };
        return all.size() > 1 && is_new(all[0].path) && is_new(all[1].path) &&
               all[0].path.awaited != all[1].path.awaited && all[0].path.next != all[1].path.next;
    }

    static std::vector<Waiters> waiters_in(const Block& block) {
        std::vector<Waiters> all;
        for (const Warp& warp : block.warps) {
            for (const Path& path : warp.paths) {
                auto same = std::ranges::find_if(all, [&](const Waiters& one) {
                    return one.path.next == path.next && one.path.awaited == path.awaited;
                });
                if (same == all.end())
                    same =
                        all.insert(same, {path, 32 * warp.number + __builtin_ctz(path.lanes), 0});
                same->count += __builtin_popcount(path.lanes);
            }
        }
        return all;
    }

    static std::string describe(const Waiters& waiters) {
        const Path& path = waiters.path;
        const std::string who =
            describe_thread(waiters.first) +
            (waiters.count > 1 ? " and " + plural(waiters.count - 1, "other") + " wait" : " waits");
        if (path.state != Path::Blocked)
            return who + (path.state == Path::AtBarrier ? " at this __syncthreads"
                                                        : " here for other lanes");
        if (path.awaited == nullptr)
            return who + text(" in a matrix instruction that only %d of the warp's 32 lanes reach",
                              __builtin_popcount(path.lanes));
        const Barrier& barrier = *path.awaited;
        if (!has_name(path))
            return who + text(" for a wgmma that only %u of the warpgroup's 4 warps reach",
                              4 - barrier.missing / 32);
        const std::string arrivals =
            text("%u of its %s", barrier.expected - std::min(barrier.missing, barrier.expected),
                 plural(barrier.expected, "arrival").c_str());
        if (path.next->text->name() != "mbarrier")
            return who + " at " + barrier.name + ", which has " + arrivals;
        return who +
               text(" for phase %lu of %s, which has %s", barrier.phase, barrier.name.c_str(),
                    arrivals.c_str()) +
               (barrier.missing_bytes > 0
                    ? text(" and expects %ld more bytes", barrier.missing_bytes)
                : barrier.missing_bytes < 0
                    ? text(" and %ld bytes that it did not expect", -barrier.missing_bytes)
                    : "");
    }

    static std::string advice(const Path& path, const Block& block) {
        if (path.awaited == nullptr)
            return block.launch.threads() % 32 != 0
                       ? "all 32 lanes of a warp run it together, so give the block a multiple of "
                         "32 threads"
                       : "all 32 lanes of a warp run it together, so any test before it must be "
                         "alike in all of them";
        if (!has_name(path))
            return "four warps run it together, and the first one's number is a multiple of 4";
        if (path.next->text->name() != "mbarrier")
            return "a named barrier's count is all the threads that sync or arrive there";
        if (path.awaited->missing == 0)
            return "give expect_tx just the bytes that the phase's copies bring, even where a tile "
                   "reaches past the matrix's edge";
        return "check that its count is the number of threads that arrive, and the parity: a wait "
               "with 0 is for phases 0, 2, 4 and so on, and one with 1 passes a new mbarrier at "
               "once";
    }
};

}  // namespace cuda_emulator
