// The end of the program: the last checks, and the exit status.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {

bool program_ended = false;

namespace {

void at_exit(int status, void*) {
    const Locked locked;
    program_ended = true;
    finish_queued_work();
    announce(&Observer::finished, status);
    report_repeats();
    if (any_error() && status == 0) std::exit(1);  // glibc carries on with the remaining handlers.
}

// Registered before the program's own destructors, and so run after them.
[[gnu::constructor(102)]] void begin_program() {
    const Locked locked;
    if (settings().trace_file != nullptr) start_trace();
    on_exit(at_exit, nullptr);
}

}  // namespace

void stop_program() {
    report_faults();
    announce(&Observer::finished, 1);
    report_repeats();
    std::fflush(nullptr);
    _exit(1);
}

void out_of_host_memory() {
    std::fputs("error: the emulator ran out of host memory; try a smaller size [crash]\n", stderr);
    std::fflush(nullptr);
    _exit(1);
}

}  // namespace cuda_emulator
