// What the machine announces. A check is an Observer in a file of its own, named in checks/all.cpp.
#pragma once

#include "machine/block.h"
#include "machine/collectives.h"
#include "machine/floats.h"

namespace cuda_emulator {

struct Observer : AsynchronyListener {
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
    // A library's call reads or writes these bytes.
    virtual void library_accessed(const Work&, Span, Access::Kind) {}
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
    // No thread of the block can go on, and some are blocked.
    virtual void deadlocked(Block&) {}
    // The warp has a `wgmma` in flight, and is about to run this.
    virtual void stepping(Warp&, const Instruction&) {}
    // Its operands are a `wmma` fragment's address, its leading dimension and its element's size.
    virtual void fragment_placed(Warp&, const Instruction&) {}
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
    // The result or the divisor is not finite. A block is silent until it has made such a value.
    virtual void computed_non_finite(const Computation&) {}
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

// Tells those who listen to this block, whichever build it runs.
template <class Event, class... Arguments>
void announce_in(const Block& block, Event event, Arguments&&... arguments) {
    block.dry_run != nullptr ? (block.dry_run->*event)(arguments...)
                             : announce(event, arguments...);
}

}  // namespace cuda_emulator
