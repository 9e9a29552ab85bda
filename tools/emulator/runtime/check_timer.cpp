// unsynchronized-timer: two readings of a host clock enclose a launch and no wait for it.
//
// A program that goes on to wait, and then reads the clock before any copy or launch, has
// timed both the launch and the work on purpose. Two such readings are a timer of their own, as
// around a CPU loop, unless the second starts the next launch's.
#include "checks.h"
#include "tracing.h"

namespace cuda_emulator {
namespace {

struct Timer {
    bool started = false;
    Site launch = nullptr;  // The last one since the last reading.
    size_t actor = 0;       // With `tick`, the last launch's place in its stream.
    std::uint64_t tick = 0;
    Site suspect = nullptr, suspect_launch = nullptr;
    int readings_after_wait = 0;
};

EMULATOR_STATE std::vector<Timer*> timers;

Timer& own_timer() {
    thread_local Timer* timer = timers.emplace_back(new Timer);
    return *timer;
}

void judge(Timer& timer, bool launch_follows) {
    const int readings = timer.readings_after_wait;
    if (timer.suspect != nullptr && (readings == 0 || (readings == 2 && !launch_follows))) {
        warning({"unsynchronized-timer",
                 timer.suspect,
                 "the clock is read while the kernel may still be running, so this times only the "
                 "launch",
                 {{timer.suspect_launch,
                   "a launch returns at once; call cudaDeviceSynchronize() before reading the "
                   "clock (lesson 04), or time with events (lesson 05)"}}});
    }
    timer.suspect = nullptr;
    timer.readings_after_wait = 0;
}

}  // namespace

void note_copy_for_timer() { judge(own_timer(), false); }

void note_launch_for_timer(const Work& work) {
    Timer& timer = own_timer();
    judge(timer, true);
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
    if (host_clock()[timer.actor] >= timer.tick) {
        ++timer.readings_after_wait;
    } else if (timer.launch != nullptr) {
        timer.suspect = here();
        timer.suspect_launch = timer.launch;
    }
    timer.started = true;
    timer.launch = nullptr;
}

void report_suspect_timers() {
    for (Timer* timer : timers) judge(*timer, false);
}

}  // namespace cuda_emulator
