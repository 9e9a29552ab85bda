// The host's clocks. For each function in wrapped.txt, the linker sends a call of `f` to
// `__wrap_f`, and `__real_f` is the original.
#include <sys/time.h>

#include <cstdio>
#include <ctime>

#include "machine/observer.h"

using namespace cuda_emulator;

namespace {

constexpr std::int64_t billion = 1'000'000'000;

// What the program is told of a clock that stands at `real` nanoseconds. A made-up clock starts at
// `uptime`: as on a machine that has been on for days, a reading is too large for a float.
std::int64_t read_clock(clockid_t clock, std::int64_t real,
                        std::int64_t uptime = 300'000 * billion) {
    if (in_runtime()) return real;
    const Locked locked;
    host_did({Action::ClockRead, "clock"});
    if (pretence.host_microseconds != nullptr) return uptime + 1000 * pretence.host_microseconds();
    if (!clock_pauses) return real;
    // Each clock keeps its own origin.
    static const double first = host_microseconds();
    static auto& origins = *new std::map<clockid_t, std::int64_t>;
    const auto gone = static_cast<std::int64_t>(1000 * (host_microseconds() - first));
    return origins.try_emplace(clock, real - gone).first->second + gone;
}

}  // namespace

extern "C" {

int __real_clock_gettime(clockid_t clock, timespec* time);
int __wrap_clock_gettime(clockid_t clock, timespec* time) {
    if (__real_clock_gettime(clock, time) != 0) return -1;
    const std::int64_t now = read_clock(clock, time->tv_sec * billion + time->tv_nsec);
    *time = {now / billion, now % billion};
    return 0;
}

static std::int64_t nanoseconds(clockid_t clock) {
    timespec time{};
    __wrap_clock_gettime(clock, &time);
    return time.tv_sec * billion + time.tv_nsec;
}

int __wrap_gettimeofday(timeval* time, void*) {
    const std::int64_t now = nanoseconds(CLOCK_REALTIME);
    *time = {now / billion, now % billion / 1000};
    return 0;
}

int __wrap_timespec_get(timespec* time, int base) {
    return __wrap_clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}
std::int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv() { return nanoseconds(CLOCK_MONOTONIC); }
std::int64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv() { return nanoseconds(CLOCK_REALTIME); }
double __wrap_omp_get_wtime() { return static_cast<double>(nanoseconds(CLOCK_MONOTONIC)) / 1e9; }

clock_t __real_clock();
clock_t __wrap_clock() {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID, 1000 * __real_clock(), 0) / 1000;
}

}  // extern "C"
