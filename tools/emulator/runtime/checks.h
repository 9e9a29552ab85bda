// The checks, by the file that holds each.
#pragma once

#include "memory.h"
#include "streams.h"
#include "threads.h"

namespace cuda_emulator {

struct Access {
    enum Kind : std::uint8_t { Read, Write, Count, Converge };  // The last two are atomic.
    const void* address;
    size_t bytes;
    Kind kind;
    const void* caller;

    const char* verb() const { return kind == Read ? "read" : kind == Write ? "wrote" : "updated"; }
};

// access.cpp sends each load and store to the checks.
void kernel_access(const Access& access);
void host_access(const Access& access);
void begin_uses();
// The regions that the running launch has touched.
const std::vector<Region*>& used_regions();

// faults.cpp holds a launch's errors until it ends, so that each comes with its count.
// `repeats` counts a fault and says whether it is already held; if not, call defer_error.
bool repeats(const char* kind, const void* caller);
void defer_error(Report report, const Access* access = nullptr, Region* unless_explained = nullptr);
void report_deferred_errors();

// check_pointers.cpp
void check_stray_access(Region& region, const Access& access);
void check_unknown_address(const Access& access);
[[noreturn]] void report_misaligned(const void* address, size_t alignment, const char* quoted_type);
[[noreturn]] void report_forbidden_host_access(const Region& region, const Access& access,
                                               Site site);
void check_host_bounds(const Region& region, const Access& access);

// check_initialised.cpp
void mark_initialised(Region& region, size_t offset, size_t bytes);
void copy_initialised(Region& to, size_t to_offset, Region& from, size_t from_offset, size_t bytes);
void settle_managed_memory(Region& region);
void found_uninitialised_read(Region& region, const Access& access);
void check_copy_initialised(Region& region, size_t offset, size_t bytes, Site site);
// Such reads wait until the queue is empty, because a missing wait may yet explain them.
void hold_uninitialised_read(Report report, Region& region, bool is_error);
void report_uninitialised_reads();

// check_sync.cpp
extern bool watching_order;  // Whether the running work may overlap anything.
void begin_ordered_work();
void note_work_use(Region& region, size_t offset, size_t bytes, Access::Kind kind);
void check_work_order(const Work& work);
void note_host_use(Region& region, const Access& access);
void forget_ordered_uses();

// check_results.cpp
void note_launch_results();
void note_overwritten(Region& region, size_t offset, size_t bytes);
void note_results_read(Region& region, size_t offset, size_t bytes, Site site);
void note_results_moved(const Region& from, Region& to);
void note_results_consumed();
void check_results_used();

// check_leaks.cpp
void check_leaks();

// check_timer.cpp
void note_copy_for_timer();
void note_launch_for_timer(const Work& work);
void note_clock_read();
void report_suspect_timers();

// heap.cpp: the size of the malloc or new block that starts here, or ~0 if that is not known.
size_t heap_block_size(const void* pointer);

// signals.cpp
extern volatile int launch_is_slow;  // It ends, but at this rate not for minutes.
void explain_slow_launch();
void start_watchdog();
void stop_watchdog();

// ending.cpp
extern bool program_ended;
// Ends the program now, with exit status 1, after the diagnoses that are due.
[[noreturn]] void stop_program();
[[noreturn]] void out_of_host_memory();
void finish_queued_work();

}  // namespace cuda_emulator
