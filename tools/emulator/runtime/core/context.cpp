#include "core/context.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace cuda_emulator {

constinit thread_local Mode mode = Mode::Host;

namespace {

pthread_mutex_t runtime_lock = PTHREAD_MUTEX_INITIALIZER;
constinit thread_local int lock_depth = 0;  // A recursive mutex would not survive a fork.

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

Locked::Locked() : InMode(Mode::Runtime) {
    if (lock_depth++ == 0) pthread_mutex_lock(&runtime_lock);
}
Locked::~Locked() {
    if (--lock_depth == 0) pthread_mutex_unlock(&runtime_lock);
}

Limits limits;

Settings& settings() {
    static Settings values = {
        static_cast<size_t>(positive_setting("CUDA_EMULATOR_MEMORY_MIB", 4096) * (1 << 20)),
        positive_setting("CUDA_EMULATOR_TIMEOUT", 10),
        std::getenv("CUDA_EMULATOR_QUIET") != nullptr, std::getenv("CUDA_EMULATOR_TRACE"),
        std::getenv("CUDA_EMULATOR_DIAGNOSES")};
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

std::string plural(std::uint64_t count, const std::string& noun) {
    return text("%lu %s%s", count, noun.c_str(), count == 1 ? "" : "s");
}

}  // namespace cuda_emulator
