// Every observer, in the order in which they hear of things.
#include "checks/accumulators.h"
#include "checks/alignment.h"
#include "checks/arithmetic.h"
#include "checks/barriers.h"
#include "checks/bounds.h"
#include "checks/deadlocks.h"
#include "checks/dependent_launches.h"
#include "checks/first_block.h"
#include "checks/in_flight.h"
#include "checks/initialised.h"
#include "checks/leaks.h"
#include "checks/not_finite.h"
#include "checks/order.h"
#include "checks/overlap.h"
#include "checks/pointers.h"
#include "checks/races.h"
#include "checks/results.h"
#include "checks/shuffles.h"
#include "checks/snapshots.h"
#include "checks/timer.h"
#include "checks/trace.h"
#include "checks/undefined_values.h"
#include "checks/watchdog.h"
#include "model/counter.h"
#include "model/schedule.h"
#include "trace_file.cpp"

namespace cuda_emulator {

template <class... Each>
struct Together : Each... {
    Observer* const list[sizeof...(Each)] = {static_cast<Each*>(this)...};
};

EMULATOR_STATE
Together<UndefinedValues, Shuffles, Counter, Schedule, FirstBlock, Trace, Watchdog, Bounds,
         Pointers, Alignment, Arithmetic, Barriers, Deadlocks, Overlap, InFlight, Accumulators,
         Races, Order, DependentLaunches, Timer, Initialised, NotFinite, Results, Leaks, Snapshots>
    all_observers;

// With no checks, only those stay that keep the time, or cost nothing until a kernel cannot go on.
std::span<Observer* const> observers() {
    static Observer* const fewest[] = {
        static_cast<Schedule*>(&all_observers),  static_cast<Watchdog*>(&all_observers),
        static_cast<Bounds*>(&all_observers),    static_cast<Pointers*>(&all_observers),
        static_cast<Alignment*>(&all_observers), static_cast<Deadlocks*>(&all_observers),
        static_cast<Counter*>(&all_observers)};
    static const std::span chosen = settings().checks
                                        ? std::span<Observer* const>(all_observers.list)
                                        : std::span<Observer* const>(fewest);
    return chosen;
}
Trace& the_trace() { return all_observers; }

}  // namespace cuda_emulator
