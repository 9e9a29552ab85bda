// What only a signal can tell: a crash, and a kernel that never ends.
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <cstdio>

#include "checks.h"

namespace cuda_emulator {

volatile int launch_is_slow = 0;

namespace {

constexpr int ticks_in_limit = 10;
std::uint64_t threads_seen_ended = 0;
int ticks = 0, ticks_in_launch = 0;

timer_t watchdog;
bool watchdog_running = false;

void tick_every(double seconds) {
    const auto nanoseconds = static_cast<long>(seconds * 1e9) + 1;
    const timespec period{nanoseconds / 1000000000, nanoseconds % 1000000000};
    const itimerspec setting{period, period};
    timer_settime(watchdog, 0, &setting, nullptr);
}

void on_tick(int) {
    if (running.launch == nullptr) return;
    if (++ticks_in_launch == ticks_in_limit && running.id.block < running.launch->blocks() / 20)
        launch_is_slow = 1;
    if (threads_seen_ended != running.threads_ended) {
        threads_seen_ended = running.threads_ended;
        ticks = 0;
    }
    if (++ticks <= ticks_in_limit) return;
    // Only the kernel's own code is safe to leave: the runtime may be holding a lock of libc's.
    if (mode != Mode::Kernel) return tick_every(0.001);
    mode = Mode::Runtime;
    const Site inside = interrupted_site(__builtin_return_address(0));
    const Site site = place(inside).empty() ? running.site : inside;
    defer_error({"endless-kernel",
                 site,
                 text("the kernel `%s` was stopped in %s, after %g s in which no thread ended",
                      running.launch->name, describe_thread().c_str(), settings().timeout_seconds),
                 {{running.site, "it was launched here"},
                  {site,
                   "check that each loop's index moves towards its end (lesson 03); if the kernel "
                   "is only slow, set CUDA_EMULATOR_TIMEOUT to more seconds"}}});
    stop_program();
}

const char* crash_cause(int signal) {
    if (signal == SIGFPE) return "divided an integer by zero";
    if (signal == SIGABRT)
        return "aborted, after a failed assert, an uncaught exception or damage to the heap";
    if (signal == SIGILL) return "reached the end of a function that should return a value";
    return "used an invalid address, or ran out of stack";
}

void on_crash(int signal, siginfo_t* info, void*) {
    const Mode crashed_in = mode;
    Region* region = signal == SIGSEGV ? arena_region(info->si_addr) : nullptr;
    const Locked locked;
    // Library code that a kernel calls, such as printf with %s, has no hook to unseal for it.
    if (region != nullptr && region->sealed && running.launch != nullptr) return unseal(*region);
    const Site site = interrupted_site(__builtin_return_address(0));
    if (region != nullptr && crashed_in == Mode::Host &&
        (region->freed || !region->host_can_touch())) {
        report_forbidden_host_access(*region, {info->si_addr, 0, Access::Read, nullptr}, site);
    }
    if (crashed_in == Mode::Host) finish_queued_work();
    report_deferred_errors();
    const std::string who = running.launch != nullptr ? describe_thread() : "the program";
    if (signal != SIGABRT || !any_error())
        error({"crash", site, who + " " + crash_cause(signal), {}});
    stop_program();
}

[[gnu::constructor(102)]] void install_handlers() {
    static char spare_stack[size_t{1} << 20];  // For when the program's own has run out.
    const stack_t stack{spare_stack, 0, sizeof spare_stack};
    sigaltstack(&stack, nullptr);

    struct sigaction action{};
    action.sa_handler = on_tick;
    action.sa_flags = SA_RESTART;
    sigaction(SIGVTALRM, &action, nullptr);
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
        sigaction(signal, &action, nullptr);
}

}  // namespace

void explain_slow_launch() {
    launch_is_slow = 0;
    remark({running.site,
            text("`%s` has run %lu of its %s; the rest will take long, so try a smaller size",
                 running.launch->name, running.id.block + 1,
                 plural(running.launch->blocks(), "block").c_str())});
}

// The watchdog counts its thread's processor time, so a busy machine does not set it off.
void start_watchdog() {
    ticks = ticks_in_launch = 0;
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGVTALRM;
    event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
    watchdog_running = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watchdog) == 0;
    if (watchdog_running) tick_every(settings().timeout_seconds / ticks_in_limit);
}

void stop_watchdog() {
    if (watchdog_running) timer_delete(watchdog);
}

}  // namespace cuda_emulator
