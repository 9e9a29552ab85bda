// bad-shuffle: a mask that does not fit the lanes that come, or a value from a lane that did not.
#pragma once

#include "core/faults.h"
#include "observers/trial.h"

namespace cuda_emulator {

struct Shuffles : Observer {
    void bad_warp_call(const WarpCall& call) override {
        if (faults.repeats("bad-shuffle", call.caller)) return;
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
                   {.caller = call.caller});
    }

    void lanes_stuck(const Block& block) override {
        const Thread& thread = block.lane(__builtin_ctz(block.meeting));
        const WarpCall& call = *thread.call;
        each_lane(call.mask & block.alive[block.warp], [&](int lane) {
            const Thread& other = block.lane(lane);
            if (other.call != nullptr && other.call->op == call.op && other.call->mask == call.mask)
                return;
            faults.add(
                Report("bad-shuffle",
                       describe_thread(thread.id) +
                           text(" waits for lane %d, which is in its mask 0x%08x but never comes",
                                lane, call.mask),
                       site_of(call.caller))
                    .note(site_of(other.call != nullptr ? other.call->caller : other.barrier),
                          other.call == nullptr ? "that lane waits at this barrier"
                          : other.call->op != call.op
                              ? "that lane waits in this other operation"
                              : text("that lane gave the mask 0x%08x here", other.call->mask))
                    .advise(
                        "each lane in a mask must make the same call with the same mask; move the "
                        "call out of the branch, or name only the lanes that take it"));
            abandon_launch(cudaErrorLaunchFailure);
        });
    }

    void read_absent_lane(WarpCall& call) override {
        const Block& block = *running->block;
        const std::uint64_t lanes = std::uint64_t{call.mask} << 32 | block.alive[block.warp];
        if (!Trial::matters(call.caller, lanes, &call.result, sizeof call.result) ||
            faults.repeats("bad-shuffle", call.caller))
            return;
        const size_t source = 32 * block.warp + call.lane;
        const bool exists = source < block.threads.size(),
                   in_mask = (call.mask >> call.lane & 1) != 0;
        Report report(
            "bad-shuffle",
            describe_thread() +
                text(" shuffled a value from lane %d, which %s, and the results depend on it",
                     call.lane,
                     !exists   ? "does not exist"
                     : in_mask ? "had ended"
                               : "is not in the mask"));
        if (!exists) {
            report.note(block.launch.site, text("a block of %zu threads leaves its last warp only "
                                                "%zu lanes; make it a multiple of 32",
                                                block.threads.size(), block.threads.size() % 32));
        } else if (block.threads[source].returned_at != nullptr) {
            report.note(site_of(block.threads[source].returned_at), "that lane returned here");
        }
        faults.add(
            report.advise("an absent lane gives an undefined value; let spare lanes take part, "
                          "with a value that changes nothing, such as 0 in a sum"),
            {.caller = call.caller});
    }
};

}  // namespace cuda_emulator
