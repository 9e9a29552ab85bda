// What goes on beside a block's threads, and the barriers by which some of them wait.
//
// An asynchronous operation has its effect at once, but counts as in flight until a thread waits
// for it. So a missing wait shows on every run.
#pragma once

#include <deque>
#include <list>

#include "machine/access.h"

namespace cuda_emulator {

struct Barrier;

// One run of `cp.async`, a bulk copy or `wgmma`.
struct Operation {
    // Each thread commits and waits for the first three by groups. The last ends on an mbarrier.
    enum Kind : std::uint8_t { Copy, BulkStore, Product, BulkLoad };
    Kind kind;
    Warp* warp;
    const Instruction* instruction;
    unsigned lanes;                    // That began it, and have not waited for it.
    std::vector<WarpAccess> accesses;  // Those in shared memory.
    std::uint64_t serial = 0;
    size_t barriers_passed = 0;   // By the block, when it began.
    unsigned groups[32] = {};     // How many each lane had committed by then.
    unsigned groups_at_wait = 0;  // Its own and later ones, when a wait last let it stay in flight.
    bool missed_a_wait = false;   // One came before it was committed.

    // Only a `cp.async` can end for some lanes and not for others.
    void each_access(unsigned of_lanes, const auto& action) const {
        for (WarpAccess access : accesses) {
            if (kind == Copy && (access.lanes & ~of_lanes) != 0)
                access.lanes &= of_lanes, access.is_contiguous = false;
            if (access.lanes != 0) action(access);
        }
    }
};

// An mbarrier, a named barrier, or the meeting of a warpgroup's four warps.
struct Barrier {
    std::string name = {};               // "the mbarrier `full[2]`".
    unsigned expected = 0, missing = 0;  // Arrivals in each phase, and still to come in this one.
    std::int64_t missing_bytes = 0;
    std::uint64_t phase = 0;

    // What operations in flight will add, once a thread waits here.
    struct Signal {
        Warp* warp;
        unsigned lanes;
        std::uint64_t serial;
        unsigned bytes;  // Of a bulk copy. With none, the lanes arrive after their `cp.async`s.
    };
    std::deque<Signal> signals = {};
    // For each warp. Of an mbarrier: the phase that it last saw begin.
    std::uint64_t seen[32] = {};
    // Of the others: its lanes that have come, those that wait, and those that may go on.
    unsigned present[32] = {}, waiting[32] = {}, released[32] = {};
};

// Of one block.
struct Asynchrony {
    std::map<std::uint64_t, Barrier> barriers;  // By number, or by address.
    std::list<Operation> in_flight[32];         // For each warp.
    unsigned committed[32][Operation::BulkLoad][32] = {};
    std::uint64_t operations = 0;
    // A warp's last wait on an mbarrier, if that passed at once and told it nothing new.
    const Instruction* vain_waits[32] = {};
    bool is_repeated[32] = {};  // And a phase had ended there, so it is no producer's first.
};

// The checks and the counts both hear of these.
struct AsynchronyListener {
    virtual void operation_began(const Operation&) {}
    virtual void operation_ended(const Operation&, unsigned /*lanes*/, const Barrier*) {}
    virtual void arrived(const Warp&, const Barrier&) {}
    virtual void phase_ended(const Barrier&) {}
    virtual void passed(const Warp&, const Barrier&) {}
};

Asynchrony& asynchrony_of(Block& block);
const Operation& begin_operation(Operation operation);
// Ends, for these lanes, each of the warp's operations that `is_due(operation, lane)`.
void end_operations(Warp& warp, unsigned lanes, const Barrier* barrier,
                    const std::function<bool(Operation&, int)>& is_due);
// The handlers of `commit_group` and `wait_group`. The instruction's `variant` is the Kind.
const Instruction* commit_group(Warp& warp, const Instruction& instruction);
const Instruction* wait_for_groups(Warp& warp, const Instruction& instruction);

// The one at a lane's address. It must have been initialised.
Barrier& mbarrier_at(Warp& warp, const Instruction& instruction, int lane, std::uint64_t address);
// Waits for the other warps of its warpgroup.
const Instruction* meet_warpgroup(Warp& warp, const Instruction& instruction);

}  // namespace cuda_emulator
