#include "tools/checker/checker.h"
using namespace checker;

void diffuse(float* rod, size_t n, int steps);

using Rod = std::vector<double>;

static Rod spread_once(const Rod& in) {
    const size_t n = in.size();
    Rod out(n);
    for (size_t i = 0; i < n; i++)
        out[i] = (in[i == 0 ? i : i - 1] + in[i] + in[i == n - 1 ? i : i + 1]) / 3;
    return out;
}

static bool holds(const std::vector<float>& result, const Rod& rod) {
    for (size_t i = 0; i < rod.size(); i++) {
        if (!(fabs(result[i] - rod[i]) <= rounding * (1 + fabs(rod[i])))) return false;
    }
    return true;
}

// Names the cause where the result is the rod as it was after too few steps.
static void explain_early_rod(const Trace& trace, const Array& rod, const std::vector<Rod>& after) {
    const std::vector<float> result = rod.read();
    const size_t steps = after.size() - 1;
    const Load load = total_load(trace);
    const size_t all = rod.initial.size() * sizeof(float);
    if (load.written != steps * all || load.downloaded < all || holds(result, after[steps])) return;
    if (holds(result, after[steps - 1])) {
        fail("wrong-buffer",
             "`rod` is one step behind. That is the array that the last launch read: copy back the "
             "one that it wrote, which depends on whether `steps` is odd.");
    }
    if (holds(result, after[1])) {
        fail("wrong-buffer",
             "`rod` has had only one step, though all were launched. Each launch must read the "
             "array that the one before wrote, so swap the two.");
    }
}

static Trace run(size_t n, int steps) {
    const Array rod = input("rod", Memory::Pageable, n);
    std::vector<Rod> after{Rod(rod.initial.begin(), rod.initial.end())};
    for (int k = 0; k < steps; k++) after.push_back(spread_once(after.back()));
    mention("steps = %d", steps);
    const Trace trace = call([&] { diffuse(rod.data(), n, steps); });
    explain_early_rod(trace, rod, after);
    expect_result(trace, rod, [&](size_t i) { return after[steps][i]; });
    return trace;
}

CHECK("is right after an odd number of steps", 1, 2, 3, 33, 1025, past_the_grid) {
    if (n <= 1025) run(n, 3);
    run(n, 1);
}
CHECK("is right after an even number of steps", 1, 2, 3, 33, 1025) {
    for (const int steps : {2, 6}) run(n, steps);
}

static size_t crossings_for(size_t n, int steps) {
    size_t crossed = 0;
    for (const Step& step : run(n, steps).steps)
        crossed += step.load.uploaded + step.load.downloaded + step.host_bytes;
    return crossed / (n * sizeof(float));
}

TRACE_CHECK("keeps the data on the GPU", 1000) {
    const size_t for_two_steps = crossings_for(n, 2), crossings = crossings_for(n, 10);
    // Filling both arrays at the start does no great harm, and nor does sending doubles.
    if (crossings <= 3 || crossings == for_two_steps) return;
    fail("extra-trips",
         "The result is right, but the rod crossed the link %zu times, where twice is enough. "
         "Leave it in the GPU's memory between the steps.",
         crossings);
}

TRACE_CHECK("frees what it allocates", 100) { expect_all_freed(run(n, 2)); }
