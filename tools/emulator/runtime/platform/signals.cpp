// What only a signal can tell: a crash.
#include <signal.h>

#include "core/faults.h"
#include "core/observer.h"

namespace cuda_emulator {
namespace {

const char* crash_cause(int signal) {
    if (signal == SIGFPE) return "divided an integer by zero";
    if (signal == SIGABRT)
        return "aborted, after a failed assert, an uncaught exception or damage to the heap";
    if (signal == SIGILL || signal == SIGTRAP)  // The second is how an arm64 traps.
        return "reached the end of a function that should return a value";
    return "used an invalid address, or ran out of stack";
}

void on_crash(int signal, siginfo_t* info, void*) {
    const Mode crashed_in = mode;
    Region* region = signal == SIGSEGV ? arena_region(info->si_addr) : nullptr;
    const Locked locked;
    // Library code that a kernel calls, such as printf with %s, has no hook to unseal for it.
    if (region != nullptr && region->sealed && running != nullptr) return unseal(*region);
    if (region != nullptr && in_padding(*region, info->si_addr, 1) && excuse_fault(*region)) return;
    const Site site = interrupted_site(__builtin_return_address(0));
    if (region != nullptr && crashed_in == Mode::Host &&
        (region->freed || !region->host_can_touch())) {
        announce(&Observer::host_strayed, *region, Access{info->si_addr}, site);
    }
    if (crashed_in == Mode::Host) finish_queued_work();
    report_faults();
    const std::string who = running != nullptr ? describe_thread() : "the program";
    if (signal != SIGABRT || !any_error())
        error(Report("crash", who + " " + crash_cause(signal), site));
    stop_program();
}

[[gnu::constructor(102)]] void install_handlers() {
    static char spare_stack[size_t{1} << 20];  // For when the program's own has run out.
    const stack_t stack{spare_stack, 0, sizeof spare_stack};
    sigaltstack(&stack, nullptr);

    struct sigaction action{};
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
        sigaction(signal, &action, nullptr);
}

}  // namespace

}  // namespace cuda_emulator
