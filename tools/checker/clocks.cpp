// On the emulator, made-up clocks replace the library's. Every reading moves on by a different
// amount, so a time that the learner's code returns tells which two readings it came from, and no
// verdict depends on how long anything took.
#include <sys/time.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <mutex>

#include "harness.h"

namespace checker {

std::vector<Reading> readings;

namespace {

constexpr std::int64_t million = 1'000'000;
// As on a machine that has been on for days, a reading is too large for a float.
constexpr std::int64_t uptime = 300'000 * million;

std::int64_t read_host_microseconds() {
    static std::mutex mutex;
    static std::int64_t now = uptime;
    const std::lock_guard lock(mutex);
    now += 1001 + 10 * static_cast<std::int64_t>(scramble(now) % 800);
    if (readings.size() < 10'000)
        readings.push_back({static_cast<double>(now) / 1000, count_watched()});
    return now;
}

// The emulator times queued work, and so events, with its thread's processor time.
std::int64_t read_device_microseconds() {
    static std::atomic<std::int64_t> now = million;
    return now += 100 + static_cast<std::int64_t>(scramble(now) % 3000);
}

}  // namespace
}  // namespace checker

using checker::million;
using checker::read_host_microseconds;

int clock_gettime(clockid_t clock, timespec* time) noexcept {
    const std::int64_t now = clock == CLOCK_THREAD_CPUTIME_ID ? checker::read_device_microseconds()
                                                              : read_host_microseconds();
    *time = {now / million, now % million * 1000};
    return 0;
}

int gettimeofday(timeval* time, void*) noexcept {
    const std::int64_t now = read_host_microseconds();
    *time = {now / million, now % million};
    return 0;
}

int timespec_get(timespec* time, int base) noexcept {
    clock_gettime(CLOCK_REALTIME, time);
    return base;
}

clock_t clock() noexcept { return read_host_microseconds() - checker::uptime; }

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
    return time_point(microseconds(read_host_microseconds()));
}

std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
    return time_point(microseconds(read_host_microseconds()));
}
