#include "tools/checker/checker.h"
using namespace checker;

void launch_prefix_sum(const int* x, int* sums, unsigned n);

static Trace run(size_t n) {
    const auto x = input<int>("x", Memory::Device, n),
               sums = output<int>("sums", Memory::Device, n);
    std::vector<int> wanted = x.initial;
    for (size_t i = 1; i < n; i++) wanted[i] += wanted[i - 1];
    const Trace trace = call([&] { launch_prefix_sum(x.data(), sums.data(), n); });
    expect_result(trace, sums, [&](size_t i) { return wanted[i]; });
    return trace;
}

CHECK("is right within one warp", 1, 2, 3, 32) { run(n); }
CHECK("is right across warps", 33, 100, 1023, 1024) { run(n); }
TRACE_CHECK("passes values by shuffles", 1024) {
    const Trace trace = run(n);
    expect_threads(trace, 32);
    expect_few_loads(trace, 2 * n, false, "Load each element once.");
    for (const Step& step : trace.steps) {
        if (step.shared.stores.lanes < 256) continue;
        fail("no-shuffles",
             "The result is right, but threads store %.0f values in shared memory. Only each "
             "warp's total needs to go there.",
             step.shared.stores.lanes);
    }
}
