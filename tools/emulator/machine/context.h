// The one lock that guards the emulator, the host's clock, the settings, and the ways out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string>
#include <utility>

// Marks a global that is ready before the program's own constructors run, and outlives them.
#define EMULATOR_STATE [[gnu::init_priority(101)]]

namespace cuda_emulator {

// Enters the runtime from host code. Kernels and the program's callbacks run under this lock.
class Locked {
public:
    Locked();
    Locked(const Locked&) = delete;
    Locked& operator=(const Locked&) = delete;
    ~Locked();
};
bool in_runtime();

// The host's clock, in microseconds. With a card, it stands still while the emulator is at work,
// and `*clock_shift` is how far it is ahead of the real one. Both need the lock. Threads share one
// shift, unless they are given their own.
double host_microseconds();
extern double shared_shift;
extern constinit thread_local double* clock_shift;
extern bool clock_pauses;
double real_microseconds(clockid_t clock = CLOCK_MONOTONIC);

// From the environment; docs/emulator.md lists them.
struct Settings {
    size_t memory_bytes;
    std::uint64_t most_instructions;  // That a block may run with no thread ending.
    bool quiet;
    bool checks;  // Without them, the optimised build gives the results.
    const char *trace_file, *diagnoses_file, *profile_file;
};
Settings& settings();

// In bytes, as cudaDeviceSetLimit sets them.
struct Limits {
    size_t stack = 1024, printed = size_t{8} << 20, heap = size_t{8} << 20;
};
extern Limits limits;

extern bool program_ended;
// Ends the program now, with exit status 1, after the diagnoses that are due.
[[noreturn]] void stop_program();
[[noreturn]] void out_of_host_memory();

[[gnu::format(printf, 1, 2)]] std::string text(const char* format, ...);
std::string demangled(const std::string& symbol);
// "1 block", "4 blocks".
std::string plural(std::uint64_t count, const std::string& noun);

[[gnu::always_inline]] inline std::uintptr_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace cuda_emulator
