// Stand-ins for the library functions in wrapped.txt, which have no hooks of their own. The linker
// sends a call of `f` to `__wrap_f`, and `__real_f` is the original.
#include <sys/time.h>

#include <cstdio>
#include <ctime>

#include "core/faults.h"
#include "core/observer.h"
#include "platform/hooks.h"

using namespace cuda_emulator;

namespace {

constexpr std::int64_t billion = 1'000'000'000;

// What the program is told of a clock that stands at `real` nanoseconds. A made-up clock starts at
// `uptime`: as on a machine that has been on for days, a reading is too large for a float.
std::int64_t read_clock(clockid_t clock, std::int64_t real,
                        std::int64_t uptime = 300'000 * billion) {
    if (mode != Mode::Host) return real;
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

// Tells of the bytes that a function reads, and of those that it writes or also reads.
#define WRAP(Result, name, parameters, arguments, read, other, kind, bytes)                      \
    Result __real_##name parameters;                                                             \
    Result __wrap_##name parameters {                                                            \
        if ((read) != nullptr) on_range(read, bytes, Access::Read, __builtin_return_address(0)); \
        on_range(other, bytes, Access::kind, __builtin_return_address(0));                       \
        return __real_##name arguments;                                                          \
    }

extern "C" {

WRAP(void*, memcpy, (void* to, const void* from, size_t n), (to, from, n), from, to, Write, n)
WRAP(void*, memmove, (void* to, const void* from, size_t n), (to, from, n), from, to, Write, n)
WRAP(void*, memset, (void* to, int value, size_t n), (to, value, n), nullptr, to, Write, n)
WRAP(int, memcmp, (const void* a, const void* b, size_t n), (a, b, n), a, b, Read, n)
WRAP(size_t, fread, (void* to, size_t m, size_t n, FILE* f), (to, m, n, f), nullptr, to, Write,
     (m * n))
WRAP(size_t, fwrite, (const void* from, size_t m, size_t n, FILE* f), (from, m, n, f), nullptr,
     from, Read, (m * n))

[[noreturn]] void __real___assert_fail(const char* condition, const char* file, unsigned line,
                                       const char* function);
void __wrap___assert_fail(const char* condition, const char* file, unsigned line,
                          const char* function) {
    if (mode != Mode::Kernel) __real___assert_fail(condition, file, line, function);
    mode = Mode::Runtime;
    faults.add(Report("crash", describe_thread() + text(" failed the assertion `%s`", condition))
                   .note(running_launch().site, "the kernel was launched here"));
    abandon_launch(cudaErrorAssert);
}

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
    return mode == Mode::Kernel
               ? clock64()
               : read_clock(CLOCK_PROCESS_CPUTIME_ID, 1000 * __real_clock(), 0) / 1000;
}

}  // extern "C"
