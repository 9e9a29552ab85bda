// unsynchronized-timer: two readings of a host clock enclose a launch and no wait for it.
//
// A program that goes on to wait, and reads the clock again before it queues anything more, has
// timed both the launch and the work on purpose. So a suspect is held until that is ruled out.
#include "checks.h"
#include "tracing.h"

namespace cuda_emulator {
namespace {

struct Timer {
    bool started = false;
    Site launch = nullptr;  // The last one since the last reading.
    size_t actor = 0;
    std::uint64_t tick = 0;
    Site suspect = nullptr, suspect_launch = nullptr;
    bool waited() const { return host_clock()[actor] >= tick; }
};

EMULATOR_STATE std::vector<Timer*> timers;

Timer& own_timer() {
    thread_local Timer* timer = timers.emplace_back(new Timer);
    return *timer;
}

void convict(Timer& timer) {
    if (timer.suspect == nullptr) return;
    warning(
        {"unsynchronized-timer",
         timer.suspect,
         "the clock is read while the kernel may still be running, so this times only the launch",
         {{timer.suspect_launch,
           "a launch returns at once; call cudaDeviceSynchronize() before reading the clock "
           "(lesson 04), or time with events (lesson 05)"}}});
    timer.suspect = nullptr;
}

}  // namespace

void note_work_for_timer() { convict(own_timer()); }

void note_launch_for_timer(const Work& work) {
    Timer& timer = own_timer();
    if (!timer.started) return;
    timer.launch = work.site;
    timer.actor = work.stream->actor;
    timer.tick = work.clock[timer.actor];
}

void note_clock_read() {
    if (mode != Mode::Host) return;
    const Locked locked;
    trace_host(Action::ClockRead, "clock");
    Timer& timer = own_timer();
    if (timer.waited()) {
        timer.suspect = nullptr;
    } else if (timer.launch != nullptr) {
        timer.suspect = here();
        timer.suspect_launch = timer.launch;
    }
    timer.started = true;
    timer.launch = nullptr;
}

void report_suspect_timers() {
    for (Timer* timer : timers) convict(*timer);
}

}  // namespace cuda_emulator
