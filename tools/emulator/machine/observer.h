// What the machine announces. A check is an Observer in a file of its own, named in checks/all.h.
#pragma once

#include "machine/block.h"
#include "machine/collectives.h"

namespace cuda_emulator {

// What some lanes of a warp do together inside one region.
struct WarpAccess {
    Region* region;
    const Instruction* instruction;
    Access::Kind kind;
    unsigned bytes, lanes;
    bool is_contiguous;  // All 32 lanes take part, and each follows the one before.
    alignas(64) std::uint64_t offsets[32];  // A lane that takes no part has another's.

    Access of(int lane) const { return {region->base + offsets[lane], bytes, kind, instruction}; }
    std::string stored(const Warp& warp, int lane) const;
    // Makes each lane the running thread in turn.
    void each(Warp& warp, const auto& action) const {
        each_lane(lanes, [&](int lane) {
            focus(warp, *instruction, lane);
            action(*region, offsets[lane], of(lane));
        });
    }
};

struct Observer {
    virtual void allocated(Region&) {}
    virtual void freed(Region&) {}
    // A diagnosis accounts for whatever else is wrong with this region's contents.
    virtual void explained(Region&) {}

    // A runtime call that needs the device begins.
    virtual void called() {}
    virtual void host_acted(const Step&) {}
    // Adds the bytes of pinned or managed memory where it wants to hear of the host's accesses.
    // When that changes, it calls review_pages. Their sizes are not known, and count as one byte.
    virtual void add_watched_bytes(Region&, std::vector<Range>&) {}
    virtual void host_accessed(Region&, const Access&) {}
    // The host touched freed memory, device memory, or memory beside an array.
    virtual void host_strayed(Region&, const Access&, Site) {}

    virtual void queued(const WorkPointer&) {}
    virtual void work_began(const Work&) {}
    virtual void transferred(const Work&, Span /*to*/, Span /*from*/) {}
    virtual void upload_ended(const Work&, Span /*to*/) {}
    virtual void work_ended(const Work&) {}
    // The program itself has waited for this work.
    virtual void awaited(const Works&) {}
    // A wait has run all the work that it needs.
    virtual void waited() {}

    virtual void block_began(const Block&) {}
    virtual void block_ended(const Block&) {}
    // The block has run another million instructions.
    virtual void ticked(const Block&) {}
    // The launch is taking long, so what has been found should not wait for its end.
    virtual void report_so_far() {}
    // The block is about to touch a region for the first time.
    virtual void entered(const Block&, Region&) {}
    // Every thread of the block has ended or is at a barrier, and some are at one.
    virtual void barrier_reached(const Block&) {}
    // These lanes have done something together.
    virtual void lanes_met(const Warp&, const WarpCall&, unsigned /*lanes*/) {}
    // Some wait for lanes that will never come.
    virtual void lanes_stuck(Warp&) {}
    // The running lane is not in its own mask, or gave an impossible width.
    virtual void bad_warp_call(const WarpCall&) {}
    // CUDA does not define this shuffle's result, so an observer may choose it.
    virtual void read_absent_lane(WarpCall&) {}
    // Threads are about to touch memory inside a region. This is only for the memory_observers.
    virtual void memory_accessed(Warp&, const WarpAccess&) {}
    // A thread touched other memory. The region is the nearest, if any is near.
    virtual void strayed(Region*, const Access&) {}
    virtual void misaligned(const void*, size_t /*alignment*/, const char* /*type, or null*/) {}
    // A thread is about to index past an array of its own, of this type.
    virtual void index_passed_end(const char* /*type*/, long /*index*/) {}
    // It indexes an `extern __shared__` array, while another is in scope.
    virtual void named(const std::string& /*symbol*/, const Access&) {}
    virtual void bad_conversion(double /*value*/, const char* /*type*/) {}
    virtual void bad_shift(long /*count*/, int /*bits*/) {}
    // A thread made its writes visible with a fence, or used an atomic that may take a lock.
    virtual void fenced() {}
    virtual void used_atomic(bool /*may_release_a_lock*/) {}

    // A tool has stopped the trace, and wants the diagnoses so far.
    virtual void paused() {}
    // Nothing more will run. `status` is 0 if the program ended well.
    virtual void finished(int /*status*/) {}
};

// An observer that keeps a State for each region.
template <class State>
struct RegionObserver : Observer {
    void allocated(Region& region) override {
        if (region.id == states.size()) states.emplace_back();
        of(region) = State();
    }
    State& of(const Region& region) { return states[region.id]; }

    std::vector<State> states;
};

std::span<Observer* const> observers();
// Those that want to hear of each access of the running work. They add themselves as it begins.
extern std::vector<Observer*> memory_observers;

template <class Event, class... Arguments>
void announce(Event event, Arguments&&... arguments) {
    for (Observer* observer : observers()) (observer->*event)(arguments...);
}

}  // namespace cuda_emulator
