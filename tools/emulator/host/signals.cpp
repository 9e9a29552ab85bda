// What only a signal can tell: a crash, or the host's touch of a protected page.
#include <signal.h>

#include <cerrno>

#include "machine/faults.h"
#include "machine/observer.h"
#include "machine/pages.h"
#include "machine/processor.h"

extern "C" {
int __real_sigaction(int signal, const struct sigaction* action, struct sigaction* old);
int __real_sigaltstack(const stack_t* stack, stack_t* old);
sighandler_t __real_signal(int signal, sighandler_t handler);
}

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

[[noreturn]] void crash(int signal, Access access) {
    const bool by_host = !in_runtime();
    const Locked locked;
    const Site site = here();
    size_t offset = 0;
    if (signal == SIGSEGV && running == nullptr) {
        Region* region = in_arena(access.address) ? find_region(access.address)
                                                  : find_variable(access.address, &offset);
        if (region != nullptr && !in_arena(access.address)) access.address = region->base + offset;
        if (region != nullptr)
            announce(&Observer::host_strayed, *region, access, site), stop_program();
    }
    if (by_host) finish_queued_work();
    report_faults();
    if (signal != SIGABRT || !any_error())
        error(Report("crash", std::string("the program ") + crash_cause(signal), site));
    stop_program();
}

void on_signal(int signal, siginfo_t* info, void* context) {
    const int saved_errno = errno;
    interrupted_at = instruction_in(context);
    const bool is_fault = signal == SIGSEGV && info->si_addr != interrupted_at;
    const Access access{info->si_addr, 1,
                        is_fault && faulted_on_a_write(context) ? Access::Write : Access::Read,
                        interrupted_at};
    if (!(is_fault && let_through(access, context)) && !(signal == SIGTRAP && end_step(context)))
        crash(signal, access);
    interrupted_at = nullptr;
    errno = saved_errno;
}

[[gnu::constructor(102)]] void install_handlers() {
    static char spare_stack[size_t{1} << 20];  // For when the program's own has run out.
    const stack_t stack{spare_stack, 0, sizeof spare_stack};
    __real_sigaltstack(&stack, nullptr);

    struct sigaction action{};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
        __real_sigaction(signal, &action, nullptr);
}

}  // namespace
}  // namespace cuda_emulator

// Right programs get two of these signals, so a program's own handlers for them are ignored.
static bool is_reserved(int signal) { return signal == SIGSEGV || signal == SIGTRAP; }
extern "C" int __wrap_sigaction(int signal, const struct sigaction* action, struct sigaction* old) {
    return __real_sigaction(signal, is_reserved(signal) ? nullptr : action, old);
}
extern "C" sighandler_t __wrap_signal(int signal, sighandler_t handler) {
    return is_reserved(signal) ? SIG_DFL : __real_signal(signal, handler);
}
extern "C" int __wrap_sigaltstack(const stack_t*, stack_t* old) {
    return __real_sigaltstack(nullptr, old);
}

// Clang's code calls this first, since an arm64 would give 0 and go on.
extern "C" void __ubsan_handle_divrem_overflow_abort() { cuda_emulator::crash(SIGFPE, {}); }
