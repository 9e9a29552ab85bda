// bad-shuffle: a mask that does not fit the lanes that come, or a value from a lane that did not.
#pragma once

#include "checks/undefined_values.h"
#include "machine/faults.h"

namespace cuda_emulator {

struct Shuffles : Observer {
    void bad_warp_call(const WarpCall& call) override {
        if (faults.repeats("bad-shuffle", call.instruction)) return;
        const unsigned lane = running->id % 32;
        const bool in_mask = (call.mask >> lane & 1) != 0;
        faults.add(Report("bad-shuffle",
                          describe_thread() +
                              (in_mask ? text(" gave a shuffle a width of %d", call.width)
                                       : text(" is lane %u, which its mask 0x%08x leaves out", lane,
                                              call.mask)))
                       .advise(in_mask ? "a width is 1, 2, 4, 8, 16 or 32 lanes"
                                       : "a mask has a bit for each lane that makes the call; "
                                         "0xffffffff is a whole warp"),
                   {.code = call.instruction});
    }

    void lanes_stuck(Warp& warp) override {
        const auto path_of = [&](int lane) -> const Path& {
            return *std::ranges::find_if(
                warp.paths, [&](const Path& one) { return (one.lanes >> lane & 1) != 0; });
        };
        unsigned waiting = 0;
        for (const Path& path : warp.paths)
            waiting |= path.state == Path::AtCollective ? path.lanes : 0;
        const int first = __builtin_ctz(waiting);
        const WarpCall call = call_of(warp, path_of(first), first);
        each_lane(call.mask & warp.alive, [&](int lane) {
            const bool at_barrier = (waiting >> lane & 1) == 0;
            const WarpCall other = at_barrier ? WarpCall() : call_of(warp, path_of(lane), lane);
            if (!at_barrier && other.meets(call)) return;
            faults.add(
                Report("bad-shuffle",
                       describe_thread(32 * warp.number + first) +
                           text(" waits for lane %d, which is in its mask 0x%08x but never comes",
                                lane, call.mask),
                       site_of(*call.instruction))
                    .note(site_of(*path_of(lane).next),
                          at_barrier ? "that lane waits at this barrier"
                          : other.operation() != call.operation()
                              ? "that lane waits in this other operation"
                              : text("that lane gave the mask 0x%08x here", other.mask))
                    .advise(
                        "each lane in a mask must make the same call with the same mask; move the "
                        "call out of the branch, or name only the lanes that take it"));
            abandon_launch(cudaErrorLaunchFailure);
        });
    }

    void read_absent_lane(WarpCall& call) override {
        const Warp& warp = *running->warp;
        const Launch& launch = running_launch();
        const std::uint64_t lanes = std::uint64_t{call.mask} << 32 | warp.alive;
        if (!UndefinedValues::matters(call.instruction, lanes, &call.result, sizeof call.result) ||
            faults.repeats("bad-shuffle", call.instruction))
            return;
        const size_t source = 32 * warp.number + call.source;
        const bool exists = source < launch.threads(),
                   in_mask = (call.mask >> call.source & 1) != 0;
        Report report(
            "bad-shuffle",
            describe_thread() +
                text(" shuffled a value from lane %d, which %s, and the results depend on it",
                     call.source,
                     !exists   ? "does not exist"
                     : in_mask ? "had ended"
                               : "is not in the mask"));
        if (!exists) {
            report.note(launch.site, text("a block of %zu threads leaves its last warp only "
                                          "%zu lanes; make it a multiple of 32",
                                          launch.threads(), launch.threads() % 32));
        } else if ((warp.returned >> call.source & 1) != 0) {
            report.note(site_of(*warp.returned_at[call.source]), "that lane returned here");
        }
        faults.add(
            report.advise("an absent lane gives an undefined value; let spare lanes take part, "
                          "with a value that changes nothing, such as 0 in a sum"),
            {.code = call.instruction});
    }
};

}  // namespace cuda_emulator
