#include "tools/checker/checker.h"
using namespace checker;

void fade_in(const float* x, float* y, float* device, size_t n);

static Trace run(size_t n) {
    const Array x = input("x", Memory::Pinned, n), y = output("y", Memory::Pinned, n);
    const Array device = output("device", Memory::Device, n);
    const Trace trace = call([&] { fade_in(x.data(), y.data(), device.data(), n); });
    expect_result(trace, y, [&](size_t i) { return x[i] * i / n; });
    return trace;
}

static bool overlaps_a_kernel(const Trace& trace, const Step& copy) {
    for (const Step& step : trace.steps) {
        if (step.load.written != 0 && !ends_before(step, copy) && !ends_before(copy, step))
            return true;
    }
    return false;
}

CHECK("is right when n divides into equal chunks", 240, 3840) { run(n); }
CHECK("is right when the last chunk is short", 1, 2, 3, 5, 7, 33, 1021, 10007) { run(n); }

// Large enough for chunks of a mebibyte, like the lesson's.
TRACE_CHECK("lets copies overlap kernels", 3 << 17) {
    const Trace trace = run(n);
    Load overlapping;
    for (const Step& step : trace.steps) {
        if (step.kind != Step::Copy || !overlaps_a_kernel(trace, step)) continue;
        overlapping.uploaded += step.load.uploaded;
        overlapping.downloaded += step.load.downloaded;
    }
    const size_t enough = n * sizeof(float) / 4;
    if (overlapping.uploaded >= enough && overlapping.downloaded >= enough) return;
    fail("no-overlap",
         "The result is right, but the copies %s cannot overlap a kernel. Use several chunks and "
         "at least two streams, name the stream in every cudaMemcpyAsync and launch, and wait only "
         "once, at the end.",
         overlapping.uploaded < enough ? "to the GPU" : "back to the host");
}
