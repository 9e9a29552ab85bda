// Judges how well the code uses a GPU, from counts that are the same on every run.
#include <algorithm>
#include <utility>

#include "harness.h"

namespace checker {
namespace {

Traffic total(const Trace& trace, Counts Step::* space, Traffic Counts::* kind) {
    Traffic sum;
    for (const Step& step : trace.steps) {
        const Traffic& one = step.*space.*kind;
        sum = {sum.requests + one.requests, sum.transactions + one.transactions,
               sum.ideal + one.ideal, sum.lanes + one.lanes};
    }
    return sum;
}

// A kind of memory, and what to say when requests to it take too long.
struct Space {
    Counts Step::* counts;
    const char *mistake, *unit, *advice;
};
constexpr Space global{&Step::global, "scattered", "sectors of global memory",
                       "Let neighbouring threads touch neighbouring elements."};
constexpr Space shared{&Step::shared, "bank-conflicts", "wavefronts in shared memory",
                       "Its lanes meet in the same banks: `./course profile` shows at which line."};

void expect_near_ideal(const Trace& trace, const Space& space, Traffic Counts::* kind,
                       double slack) {
    const Traffic sum = total(trace, space.counts, kind);
    if (sum.transactions <= slack * sum.ideal) return;
    fail(space.mistake,
         "The result is right, but a warp's %s takes %.1f %s, where %.1f would do. %s",
         kind == &Counts::loads ? "load" : "store", sum.transactions / sum.requests, space.unit,
         sum.ideal / sum.requests, space.advice);
}

// Gaps that the task itself asks for are no waste: then each sector is still fetched only once.
bool is_uncoalesced(const Step& step) {
    const auto [loads, stores, atomics] = step.global;
    const double sectors = loads.transactions + stores.transactions;
    return sectors > 256 &&
           sectors > 2.5 * std::max(loads.ideal + stores.ideal, step.sectors_touched);
}

bool has_conflicts(const Step& step) {
    const auto [loads, stores, atomics] = step.shared;
    const double wavefronts = loads.transactions + stores.transactions;
    return wavefronts > 256 && wavefronts > 2 * (loads.ideal + stores.ideal);
}

// Once could be a store that later calls use again.
bool keeps_growing(size_t now, size_t& last, int& times) {
    times += now > last ? 1 : 0;
    last = now;
    return times > 1;
}

}  // namespace

void expect_coalesced_loads(const Trace& trace, double slack) {
    if (const Traffic loads = total(trace, &Step::global, &Counts::loads);
        loads.requests >= 64 && loads.lanes < 2 * loads.requests) {
        fail("too-few-threads",
             "The result is right, but a warp's threads load one at a time, so nothing can be "
             "coalesced. Let neighbouring threads load neighbouring elements together.");
    }
    expect_near_ideal(trace, global, &Counts::loads, slack);
}

void expect_coalesced(const Trace& trace, double slack) {
    expect_coalesced_loads(trace, slack);
    expect_near_ideal(trace, global, &Counts::stores, slack);
}

void expect_no_conflicts(const Trace& trace, double slack) {
    expect_near_ideal(trace, shared, &Counts::loads, slack);
    expect_near_ideal(trace, shared, &Counts::stores, slack);
}

void expect_readers(const Trace& trace, size_t threads) {
    const auto is_wide = [&](const Step& step) {
        const Traffic loads = step.global.loads;
        return step.blocks * step.block_threads >= threads && loads.lanes > 16 * loads.requests;
    };
    if (!traced || std::ranges::any_of(trace.steps, is_wide)) return;
    fail("too-few-threads",
         "The result is right, but too few threads read the input. Give each of %zu or more its "
         "own share.",
         threads);
}

void expect_few_loads(const Trace& trace, size_t most, bool shared_too, const char* advice) {
    const double made = total(trace, &Step::global, &Counts::loads).lanes +
                        (shared_too ? total(trace, &Step::shared, &Counts::loads).lanes : 0);
    if (made <= double(most)) return;
    fail("many-loads",
         "The result is right, but threads make %.0f loads from %s memory, and %zu are enough. %s",
         made, shared_too ? "global and shared" : "global", most, advice);
}

void expect_traffic(const Trace& trace, size_t bytes, const char* advice) {
    const double moved = 32 * (total(trace, &Step::global, &Counts::loads).transactions +
                               total(trace, &Step::global, &Counts::stores).transactions +
                               total(trace, &Step::global, &Counts::atomics).transactions);
    if (moved <= double(bytes)) return;
    fail("over-budget",
         "The result is right, but it moves %.0f bytes to and from global memory, and the budget "
         "is %zu. %s",
         moved, bytes, advice);
}

void expect_in_flight(const Trace& trace, int chunks, size_t chunk_bytes, const char* advice) {
    double most = 0;
    for (const Step& step : trace.steps)
        most = std::max(most, step.bytes_in_flight / double(chunk_bytes));
    if (!traced || most >= chunks) return;
    fail("shallow-pipeline",
         "The result is right, but the chunks that a block has in flight are at most %g. %s", most,
         advice);
}

void expect_few_atomics(const Trace& trace, size_t most) {
    const double made = total(trace, &Step::global, &Counts::atomics).lanes;
    if (made <= double(most)) return;
    fail("many-atomics",
         "The result is right, but it takes %.0f atomics on global memory, and %zu are enough. Let "
         "each thread, warp or block gather its own result first.",
         made, most);
}

std::vector<const char*> tips_for(const Trace& trace) {
    static size_t streams = 0, events = 0;
    static int more_streams = 0, more_events = 0;
    size_t late_allocations = 0, copies = 0, copied = 0;
    bool launched = false;
    for (const Step& step : trace.steps) {
        launched |= step.kind == Step::Launch;
        if (step.kind == Step::Allocate && std::exchange(launched, false)) ++late_allocations;
        copies += step.kind == Step::Copy ? 1 : 0;
        copied += step.kind == Step::Copy ? step.bytes : 0;
    }
    const auto has_tiny_blocks = [](const Step& step) {
        return step.blocks >= 64 && step.block_threads < 32;
    };
    const std::pair<bool, const char*> all[] = {
        {std::ranges::any_of(trace.steps, has_tiny_blocks),
         "each block has fewer than 32 threads. A GPU runs threads 32 at a time, so the rest of "
         "each warp is idle: use blocks of 128 or more."},
        {std::ranges::any_of(trace.steps, is_uncoalesced),
         "accesses are uncoalesced: neighbouring threads touch elements that lie far apart, so the "
         "same memory is fetched many times. Let thread i + 1 take the element after thread i's."},
        {std::ranges::any_of(trace.steps, has_conflicts),
         "shared memory has bank conflicts: the lanes of a warp want different words of one bank, "
         "and get them one after another. Pad each row of the tile by one element, or change the "
         "index. `./course profile` shows at which line."},
        {late_allocations >= 3,
         "memory is allocated again and again between launches. That is slow, and freeing waits "
         "for the GPU: allocate once, before the loop."},
        {copies >= 2 * many_copies && copied / copies < 16384,
         "there are thousands of tiny chunks, and each copy or launch costs microseconds. Use a "
         "few large ones."},
        {keeps_growing(live_streams(), streams, more_streams),
         "each call makes streams that are never destroyed. End each with cudaStreamDestroy."},
        {keeps_growing(live_events(), events, more_events),
         "each call makes events that are never destroyed. End each with cudaEventDestroy."},
    };
    std::vector<const char*> tips;
    for (const auto& [applies, tip] : all) {
        if (applies) tips.push_back(tip);
    }
    return tips;
}

}  // namespace checker
