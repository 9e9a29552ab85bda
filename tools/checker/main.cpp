// Runs one check:                        PROGRAM TITLE SEED
// Or calls the learner's code just once: PROGRAM TITLE SEED SIZE
//
// The outcome goes to the file `report`, never through the exit status or the output, which the
// learner's code controls. A pass is the ticket that was in the file `ticket`.
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness.h"

namespace checker {

bool kernels_muted = false;
bool wants_muted_run = false;
bool follows_values = false;
bool reads_trace = false;

namespace {

struct Entry {
    const char* title;
    std::vector<size_t> sizes;
    void (*body)(size_t);
};

std::vector<Entry>& entries() {
    static std::vector<Entry> all;
    return all;
}

bool showing = false;  // The code is called once, to be drawn, and nothing is judged.
int report = -1;
char ticket[65];

bool has_passed = false;  // What follows can still find a mistake, but need not end in time.
// Of warps, in one call. A kernel may run a fifth of that with no thread ending.
constexpr std::uint64_t most_instructions = 1'000'000'000;
std::uint64_t instructions = 0;
// Launches, copies, waits and the like, in one call. Each takes the emulator time and memory, and
// which of those limits came first would depend on the machine.
constexpr size_t most_steps = 100'000;
size_t steps = 0;
size_t most_threads = 0;  // Of any launch so far.

void stop_unfinished(int) {
    if (has_passed) _exit(0);
    const char* line = copy_targets() >= many_copies ? "chunks\n" : "endless\n";
    if (write(report, line, std::strlen(line)) < 0) _exit(1);
    signal(SIGALRM, SIG_DFL);
    alarm(3);  // The emulator answers an abort with the learner's line, unless it is stuck too.
    std::abort();
}

// For host code. It counts processor time, so that a busy machine changes no verdict. Only code
// that sleeps meets the far longer alarm.
void restart_time_limit() {
    const itimerval timer{{0, 0}, {seconds_for_a_call, 0}};
    setitimer(ITIMER_PROF, &timer, nullptr);
    alarm(8 * seconds_for_a_call);
}

// Runs before any constructor, so before any of the learner's code.
void prepare(int argc, char**, char**) {
    const int file = argc == 3 ? open("ticket", O_RDONLY) : -1;
    if (file >= 0 && read(file, ticket, sizeof ticket - 1) > 0) {
        close(file);
        unlink("ticket");
        report = open("report", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    }
    signal(SIGPROF, stop_unfinished);
    signal(SIGALRM, stop_unfinished);
    restart_time_limit();
}
[[gnu::used, gnu::section(".preinit_array")]] void (*const run_first)(int, char**,
                                                                      char**) = prepare;

[[noreturn]] void leave(int status = 0) {
    std::fflush(nullptr);
    _exit(status);
}

// Not straight after the learner's code, so that a check can first name a wrong element.
void stop_at_diagnosed_error() {
    if (any_error_diagnosed()) fail("diagnosed", "The emulator found a mistake.");
}

void run(const Entry& entry, size_t n, std::uint64_t seed) {
    dprintf(report, "size %zu\n", n);
    forget_snapshots();
    seed_inputs(scramble(seed) + n);
    entry.body(n);
    stop_at_diagnosed_error();
}

[[noreturn]] void judge(const Entry& entry, std::uint64_t seed) {
    reads_trace = std::strstr(entry.title, "@check:emulator") != nullptr;
    std::vector<size_t> sizes = entry.sizes;
    const bool outgrows_grid = std::erase(sizes, past_the_grid) != 0;
    // Following values takes a copy of each array at each launch, so huge sizes are spared it.
    size_t followed = sizes.front(), first_threads = 0;
    for (const size_t n : sizes) followed = n <= 100'000 ? n : followed;
    for (const size_t n : sizes) {
        follows_values = n == followed;
        run(entry, n, seed);
        if (n == sizes.front()) first_threads = most_threads;
    }
    dprintf(report, "passed %s\n", ticket);
    has_passed = true;
    follows_values = false;
    // A thread may take four elements, as with a float4.
    if (const size_t n = std::min<size_t>(4 * first_threads, 1 << 22) + 1;
        outgrows_grid && n > sizes.back())
        run(entry, n, seed);
    // Of a few elements, all could be right by chance.
    if (!wants_muted_run || followed < 16) leave();

    std::fflush(nullptr);
    const int nowhere = open("/dev/null", O_WRONLY);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
    kernels_muted = true;
    run(entry, followed, seed + 1);
    leave();
}

}  // namespace

Check::Check(const char* title, std::initializer_list<size_t> sizes, void (*body)(size_t)) {
    entries().push_back({title, sizes, body});
}

void count_instructions(std::uint64_t more) {
    restart_time_limit();
    instructions += more;
    if (instructions <= most_instructions) return;
    if (has_passed) leave();
    fail("too-slow",
         "Your code was stopped: its kernels ran more than a billion instructions, which is far "
         "more than this task needs. "
         "Look for work that is done again and again, or a launch of far more threads than there "
         "is work for.");
}

void count_step() {
    if (++steps > most_steps) stop_unfinished(0);
    if (steps % (most_steps / 5) == 0) restart_time_limit();
}

void fail(const char* mistake, const char* format, ...) {
    if (kernels_muted) leave();
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(report, "failed %s %s", mistake, text);
    leave();
}

void mention(const char* format, ...) {
    stop_at_diagnosed_error();
    va_list arguments;
    va_start(arguments, format);
    dprintf(report, "case ");
    vdprintf(report, format, arguments);
    dprintf(report, "\n");
    va_end(arguments);
}

Trace call(void (*code)(const void*), const void* context) {
    restart_time_limit();
    instructions = steps = 0;
    begin_call();
    code(context);
    Trace trace = end_call();
    if (showing) {
        save_trace();
        leave(any_error_diagnosed() ? 1 : 0);
    }
    for (const Step& step : trace.steps) {
        if (step.kind == Step::Launch)
            most_threads = std::max(most_threads, step.blocks * step.block_threads);
    }
    if (!has_passed && instructions > most_instructions / 10)
        dprintf(report,
                "tip its kernels run over a tenth of the instructions that a check allows. If this "
                "is the exercise's own solution, "
                "give the check smaller sizes, so that slower answers pass too.\n");
    for (const char* tip : tips_for(trace)) {
        if (!has_passed) dprintf(report, "tip %s\n", tip);
    }
    restart_time_limit();
    return trace;
}

}  // namespace checker

int main(int argc, char** argv) {
    using namespace checker;
    for (const Entry& entry : entries()) {
        if (argc < 3 || std::strcmp(entry.title, argv[1]) != 0) continue;
        const std::uint64_t seed = std::strtoull(argv[2], nullptr, 10);
        if (argc == 3) judge(entry, seed);
        showing = true;
        run(entry, std::strtoull(argv[3], nullptr, 10), seed);
    }
    std::fputs("This program is for `./course check` to run.\n", stderr);
    return 2;
}
