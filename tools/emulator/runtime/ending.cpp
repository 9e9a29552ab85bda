// The end of the program: the last checks, and the exit status.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "checks.h"
#include "tracing.h"

namespace cuda_emulator {

bool program_ended = false;

namespace {

void at_exit(int status, void*) {
    const Locked locked;
    program_ended = true;
    finish_queued_work();
    report_suspect_timers();
    // After an error, what the program left undone is no news.
    if (!any_error()) check_results_used();
    if (!any_error() && status == 0) check_leaks();
    report_repeats();
    write_trace_file();
    if (any_error() && status == 0) std::exit(1);  // glibc carries on with the remaining handlers.
}

// Registered before the program's own destructors, and so run after them.
[[gnu::constructor(102)]] void begin_program() {
    const Locked locked;
    if (settings().trace_file != nullptr) start_trace();
    on_exit(at_exit, nullptr);
}

}  // namespace

void finish_queued_work() {
    if (running.launch == nullptr) run_until(everything_queued());
}

void stop_program() {
    report_deferred_errors();
    report_uninitialised_reads();
    report_repeats();
    write_trace_file();
    std::fflush(nullptr);
    _exit(1);
}

void out_of_host_memory() {
    std::fputs("error: the emulator ran out of host memory; try a smaller size [crash]\n", stderr);
    std::fflush(nullptr);
    _exit(1);
}

}  // namespace cuda_emulator
