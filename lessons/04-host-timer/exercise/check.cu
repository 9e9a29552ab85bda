#include "tools/checker/checker.h"
using namespace checker;

double timed_clamp(const float* x, float* y, size_t n);

static __global__ void earlier_work(float* other) { other[threadIdx.x] = 0; }

static Trace run(size_t n, bool busy, double& ms) {
    const Array x = input("x", Memory::Device, n), y = output("y", Memory::Device, n);
    const Array other = output("other", Memory::Device, 4);
    const Trace trace = call([&] {
        if (busy) earlier_work<<<1, 4>>>(other.data());
        ms = timed_clamp(x.data(), y.data(), n);
    });
    expect_result(trace, y, [&](size_t i) { return x[i] < -1 ? -1 : x[i] > 1 ? 1 : x[i]; }, 0);
    return trace;
}

static void check_time(size_t n, bool busy) {
    double ms = 0;
    const Trace trace = run(n, busy, ms);
    expect_time(trace, "`ms`", ms, Timer::HostClock, {.written = n * sizeof(float)});
}

CHECK("runs the kernel", 1, 33, 1025) {
    double ms = 0;
    run(n, true, ms);
}
TRACE_CHECK("times the kernel, and not just its launch", 1000) { check_time(n, false); }
TRACE_CHECK("keeps earlier work off the clock", 1000) { check_time(n, true); }
