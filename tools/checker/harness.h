// What the checker's own files share. Checks use checker.h alone.
#pragma once

#include <cstdint>

#include "checker.h"

namespace checker {

// main.cpp
// A check ends with one more run in which kernels do nothing. Its results must come out wrong.
extern bool kernels_muted;
extern bool wants_muted_run;
// At one of a check's sizes, values are followed from the inputs to the results.
extern bool follows_values;
extern bool reads_trace;                      // The check is a TRACE_CHECK.
void count_instructions(std::uint64_t more);  // Time in kernels is limited by these alone.
void count_step();

// arrays.cpp
void seed_inputs(std::uint64_t seed);
size_t count_watched();
std::vector<const Storage*>& live_arrays();

// provenance.cpp
void keep_snapshot(const void* start, size_t bytes, bool after);
void forget_snapshots();

// emulator.cpp or gpu.cpp
extern const bool traced;
extern const int seconds_for_a_call;
void begin_call();
Trace end_call();
void save_trace();
bool any_error_diagnosed();
size_t live_streams();
size_t live_events();
size_t copy_targets();

// efficiency.cpp
constexpr size_t many_copies = 1000;
// What is wasteful in a call that may well be right.
std::vector<const char*> tips_for(const Trace& trace);

inline std::uint64_t scramble(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

}  // namespace checker
