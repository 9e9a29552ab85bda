#include "tools/checker/checker.h"
using namespace checker;

void diffuse(float* rod, size_t n, int steps);

static Trace run(size_t n, int steps) {
    const Array rod = input("rod", Memory::Pageable, n);
    std::vector<double> now(rod.initial.begin(), rod.initial.end()), next(n);
    for (int k = 0; k < steps; k++, now.swap(next)) {
        for (size_t i = 0; i < n; i++)
            next[i] = (now[i == 0 ? i : i - 1] + now[i] + now[i == n - 1 ? i : i + 1]) / 3;
    }
    mention("steps = %d", steps);
    const Trace trace = call([&] { diffuse(rod.data(), n, steps); });
    expect_result(trace, rod, [&](size_t i) { return now[i]; });
    return trace;
}

CHECK("is right after an odd number of steps", 1, 2, 3, 33, 1025) {
    for (const int steps : {3, 1}) run(n, steps);
}
CHECK("is right after an even number of steps", 1, 2, 3, 33, 1025) {
    for (const int steps : {2, 6}) run(n, steps);
}

TRACE_CHECK("keeps the data on the GPU", 1000) {
    size_t crossed = 0;
    for (const Step& step : run(n, 10).steps)
        crossed += step.load.uploaded + step.load.downloaded + step.host_bytes;
    const size_t crossings = crossed / (n * sizeof(float));
    if (crossings <= 3) return;  // Filling both arrays at the start does no great harm.
    fail("extra-trips",
         "The result is right, but the rod crossed the link %zu times, where twice is enough. "
         "Leave it in the GPU's memory between the steps.",
         crossings);
}

TRACE_CHECK("frees what it allocates", 100) { expect_all_freed(run(n, 2)); }
