#include "tools/checker/checker.h"
using namespace checker;

double accumulate_bandwidth(const float* x, float* sum, float* squares, size_t n);

static Trace run(size_t n, double& gb_per_second) {
    const Array x = input("x", Memory::Device, n), sum = input("sum", Memory::Device, n);
    const Array squares = input("squares", Memory::Device, n);
    const Trace trace = call(
        [&] { gb_per_second = accumulate_bandwidth(x.data(), sum.data(), squares.data(), n); });
    expect_each(sum, [&](size_t i) { return sum[i] + x[i]; });
    expect_result(trace, squares, [&](size_t i) { return squares[i] + x[i] * x[i]; });
    return trace;
}

// Every timing of the kernel alone.
static std::vector<Window> timings(const Trace& trace, size_t n) {
    const Load kernel{.written = 2 * n * sizeof(float)};
    std::vector<Window> good, bad;
    for (const Window& window : trace.windows) {
        if (window.by_events) (holds_only(trace, window, kernel) ? good : bad).push_back(window);
    }
    if (!good.empty()) return good;
    if (!bad.empty()) expect_only(trace, "the time", bad.front(), kernel);
    fail("not-measured", "Nothing was measured: time the launch with two events.");
}

CHECK("runs the kernel once", 1, 33, 1025) {
    double gb_per_second = 0;
    run(n, gb_per_second);
}

TRACE_CHECK("times the kernel with events", 1000) {
    double gb_per_second = 0;
    timings(run(n, gb_per_second), n);
}

TRACE_CHECK("returns bytes over time, in GB/s", 1000, 30011) {
    double gb_per_second = 0, counted = 0;  // Bytes an element.
    for (const Window& window : timings(run(n, gb_per_second), n)) {
        counted = gb_per_second * 1e9 * (window.ms / 1e3) / n;
        if (fabs(counted - 20) < 0.01) return;
    }
    if (counted > 0.9 && counted < 100 && fabs(counted - round(counted)) < 0.01) {
        fail("wrong-byte-count",
             "Your figure counts %.0f bytes for each element. Count every read and every write: "
             "a float has 4 bytes, and `+=` does both.",
             counted);
    }
    fail("wrong-unit",
         "Your figure is %.4g times the bandwidth in GB/s. Events give milliseconds, and a GB is "
         "1e9 bytes.",
         counted / 20);
}
