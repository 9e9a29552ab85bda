#include "tools/checker/checker.h"
using namespace checker;

float median_ms(const float* x, float* y, size_t n, int samples);

static Trace run(size_t n, int samples, float& median) {
    const Array x = input("x", Memory::Device, n), y = output("y", Memory::Device, n);
    mention("samples = %d", samples);
    const Trace trace = call([&] { median = median_ms(x.data(), y.data(), n, samples); });
    expect_result(trace, y, [&](size_t i) { return x[i] / (1 + fabs(x[i])); });
    return trace;
}

// The last timings of one launch each. A warm-up may be timed too, if its time is dropped.
static std::vector<Window> samples_in(const Trace& trace, size_t n, size_t samples) {
    const Load one_launch{.written = n * sizeof(float)};
    std::vector<Window> found;
    for (const Window& window : trace.windows) {
        if (!window.by_events || !window.asked || !holds_only(trace, window, one_launch)) continue;
        if (found.empty() || found.back().stop <= window.start) found.push_back(window);
    }
    if (found.size() < samples) {
        fail("too-few-samples",
             "%zu samples are wanted, but the number of launches that were timed by themselves, "
             "between two events, is %zu.",
             samples, found.size());
    }
    return {found.end() - samples, found.end()};
}

CHECK("runs the kernel", 1, 33, 1025) {
    float median = 0;
    run(n, 3, median);
}

TRACE_CHECK("times each sample by itself", 300) {
    float median = 0;
    for (const int samples : {3, 7}) samples_in(run(n, samples, median), n, samples);
}

TRACE_CHECK("warms up before the first sample", 300) {
    float median = 0;
    const Trace trace = run(n, 5, median);
    const Step& start = trace.steps[samples_in(trace, n, 5).front().start];
    for (const Step& step : trace.steps) {
        if (step.kind == Step::Launch && ends_before(step, start)) return;
    }
    fail("no-warm-up",
         "The first launch is one of the samples, and it pays costs that come only once. Launch "
         "once before you start.");
}

TRACE_CHECK("returns the median", 300) {
    for (const int samples : {5, 7, 9, 11, 13}) {
        float median = 0;
        int below = 0, above = 0;
        for (const Window& sample : samples_in(run(n, samples, median), n, samples)) {
            if (!same_time(sample.ms, median)) (sample.ms < median ? below : above)++;
        }
        if (below <= samples / 2 && above <= samples / 2) continue;
        fail("not-the-median",
             "Of the samples, %d are below the result and %d above. The median is the middle one, "
             "once they are sorted.",
             below, above);
    }
}
