// Every observer, in the order in which they hear of things. Only platform/hooks.cpp includes this.
#pragma once

#include "observers/alignment.h"
#include "observers/arithmetic.h"
#include "observers/barriers.h"
#include "observers/bounds.h"
#include "observers/counter.h"
#include "observers/first_block.h"
#include "observers/initialised.h"
#include "observers/leaks.h"
#include "observers/order.h"
#include "observers/overlap.h"
#include "observers/pointers.h"
#include "observers/races.h"
#include "observers/results.h"
#include "observers/schedule.h"
#include "observers/shuffles.h"
#include "observers/snapshots.h"
#include "observers/timer.h"
#include "observers/trace.h"
#include "observers/trial.h"
#include "observers/watchdog.h"

namespace cuda_emulator {

template <class... Each>
struct Together : Each... {
    Observer* const list[sizeof...(Each)] = {static_cast<Each*>(this)...};

    // How many observers settle an access, before one does not.
    [[gnu::always_inline]] size_t settle(Region& region, size_t offset, const Access& access) {
        size_t count = 0;
        ((Each::settles(region, offset, access) && ++count) && ...);
        return count;
    }

    void tell(size_t skipped, Region& region, size_t offset, const Access& access) {
        size_t i = 0;
        ((i++ < skipped || Each::settles(region, offset, access) ||
          (Each::accessed(region, offset, access), true)),
         ...);
    }
};

EMULATOR_STATE
Together<Trial, Shuffles, Counter, Schedule, FirstBlock, Trace, Watchdog, Bounds, Pointers,
         Alignment, Arithmetic, Barriers, Overlap, Races, Order, Timer, Initialised, Results, Leaks,
         Snapshots>
    all_observers;

std::span<Observer* const> observers() { return all_observers.list; }
Trace& the_trace() { return all_observers; }

}  // namespace cuda_emulator
