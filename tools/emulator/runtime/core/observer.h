// What the core announces. A check is an Observer in a file of its own, named in observers/all.h.
#pragma once

#include "core/block.h"

namespace cuda_emulator {

// One row of a copy's end, or of a memset's target. Pageable memory has no region.
struct Span {
    Region* region = nullptr;
    size_t offset = 0, bytes = 0;
};

struct Observer {
    virtual void allocated(Region&) {}
    virtual void freed(Region&) {}
    // A diagnosis accounts for whatever else is wrong with this region's contents.
    virtual void explained(Region&) {}

    // A runtime call that needs the device begins.
    virtual void called() {}
    virtual void host_acted(const Step&) {}
    // Returns whether it must also hear of the host's next access, even with no work between.
    virtual bool host_accessed(Region&, const Access&) { return false; }
    // Whether a loop of the host must keep its hooks for this region's sake.
    virtual bool must_see_host(Region&) { return false; }
    // A loop without them may have read or written any of it.
    virtual void host_roamed(Region&) {}
    // The host touched freed memory, device memory, or memory beside an array.
    virtual void host_strayed(Region&, const Access&, Site) {}

    virtual void queued(const WorkPointer&) {}
    virtual void work_began(const Work&) {}
    virtual void transferred(const Work&, Span /*to*/, Span /*from*/) {}
    virtual void landed(const Work&, Span /*to*/) {}
    virtual void work_ended(const Work&) {}
    // The program itself has waited for this work.
    virtual void awaited(const Works&) {}
    // A wait has run all the work that it needs.
    virtual void waited() {}

    virtual void block_began(const Block&) {}
    // The block is about to touch a region for the first time.
    virtual void entered(const Block&, Region&) {}
    // Every thread of the block has ended or is at a barrier, and some are at one.
    virtual void barrier_reached(const Block&) {}
    // These lanes of the block's present warp have done something together.
    virtual void lanes_met(const Block&, const WarpCall&, unsigned /*lanes*/) {}
    // Some wait for lanes that will never come.
    virtual void lanes_stuck(const Block&) {}
    // The running lane is not in its own mask, or gave an impossible width.
    virtual void bad_warp_call(const WarpCall&) {}
    // CUDA does not define this shuffle's result, so an observer may choose it.
    virtual void read_absent_lane(WarpCall&) {}
    // A thread touched memory inside a region. These two are not virtual: `settles` is inlined into
    // each hook, and must call nothing. If it returns false, having changed nothing, `accessed`
    // follows. A read that all have settled may go unheard when it comes again, until there is
    // news.
    bool settles(Region&, size_t /*offset*/, const Access&) { return true; }
    void accessed(Region&, size_t /*offset*/, const Access&) {}
    // A thread touched other memory. The region is the nearest, if any is near.
    virtual void strayed(Region*, const Access&) {}
    virtual void misaligned(const void*, size_t /*alignment*/, const char* /*type*/) {}
    // A thread is about to index past an array of this type, wherever that lies.
    virtual void index_passed_end(const char* /*type*/, long /*index*/) {}
    // It is about to touch memory beside a variable that is in no region.
    virtual void left_variable(const void*) {}
    // It indexes an `extern __shared__` array, while another is in scope.
    virtual void named(const char* /*name*/, const Access&) {}
    virtual void read_device_clock(long long /*cycles_gone*/) {}
    virtual void bad_conversion(double /*value*/, const char* /*type*/) {}
    virtual void bad_shift(long /*count*/, int /*bits*/) {}
    // A thread made its writes visible with a fence, or used an atomic that may take a lock.
    virtual void fenced() {}
    virtual void used_atomic() {}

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
inline std::uint64_t news =
    1;  // Counts announcements, and accesses that may have changed something.

template <class Event, class... Arguments>
void announce(Event event, Arguments&&... arguments) {
    ++news;
    for (Observer* observer : observers()) (observer->*event)(arguments...);
}

}  // namespace cuda_emulator
