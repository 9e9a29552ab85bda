#include "machine/context.h"

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "machine/pages.h"

extern "C" int __real_clock_gettime(clockid_t clock, timespec* time);

namespace cuda_emulator {

namespace {

pthread_mutex_t runtime_lock = PTHREAD_MUTEX_INITIALIZER;
constinit thread_local int lock_depth = 0;  // A recursive mutex would not survive a fork.
double locked_at = 0;

double positive_setting(const char* name, double fallback) {
    const char* given = std::getenv(name);
    if (given == nullptr || *given == '\0') return fallback;
    char* end = nullptr;
    const double value = std::strtod(given, &end);
    if (*end == '\0' && value > 0 && value <= 1e6) return value;
    std::fprintf(stderr, "%s must be a number above 0 and up to 1000000, not \"%s\"\n", name,
                 given);
    _exit(2);
}

}  // namespace

double shared_shift = 0;
constinit thread_local double* clock_shift = &shared_shift;
bool clock_pauses = false;

double real_microseconds(clockid_t clock) {
    timespec time{};
    __real_clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) / 1e3;
}

double host_microseconds() { return clock_pauses ? locked_at + *clock_shift : real_microseconds(); }

bool in_runtime() { return lock_depth != 0; }

Locked::Locked() {
    if (lock_depth++ != 0) return;
    const double asked_at = clock_shift != &shared_shift ? real_microseconds() : 0;
    pthread_mutex_lock(&runtime_lock);
    expose_shared_pages();
    locked_at = asked_at != 0 ? asked_at : real_microseconds();
}
Locked::~Locked() {
    if (lock_depth == 1) protect_pages();
    if (--lock_depth != 0) return;
    if (clock_pauses) *clock_shift -= real_microseconds() - locked_at;
    pthread_mutex_unlock(&runtime_lock);
}

Limits limits;

Settings& settings() {
    static Settings values = {
        static_cast<size_t>(positive_setting("CUDA_EMULATOR_MEMORY_MIB", 4096) * (1 << 20)),
        static_cast<std::uint64_t>(positive_setting("CUDA_EMULATOR_TIMEOUT", 10) * 2e8),
        std::getenv("CUDA_EMULATOR_QUIET") != nullptr,
        std::getenv("CUDA_EMULATOR_NO_CHECKS") == nullptr,
        std::getenv("CUDA_EMULATOR_TRACE"),
        std::getenv("CUDA_EMULATOR_DIAGNOSES"),
        std::getenv("CUDA_EMULATOR_PROFILE")};
    return values;
}

std::string text(const char* format, ...) {
    char buffer[2048];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(buffer, sizeof buffer, format, arguments);
    va_end(arguments);
    return buffer;
}

std::string demangled(const std::string& symbol) {
    char* plain = symbol.starts_with("_Z")
                      ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                      : nullptr;
    std::string name = plain != nullptr ? plain : symbol;
    std::free(plain);
    return name;
}

std::string plural(std::uint64_t count, const std::string& noun) {
    return text("%lu %s%s", count, noun.c_str(), count == 1 ? "" : "s");
}

}  // namespace cuda_emulator
