#include "tools/checker/checker.h"
using namespace checker;

void launch_to_mono(const float* stereo, float* mono, size_t n);

static Trace run(size_t n, size_t stereo_offset = 0, size_t mono_offset = 0) {
    const Array stereo = input("stereo", Memory::Device, 2 * n, stereo_offset);
    const Array mono = output("mono", Memory::Device, n, mono_offset);
    if (stereo_offset + mono_offset != 0) {
        mention("`stereo` starts %zu bytes past a multiple of 16, and `mono` %zu",
                4 * stereo_offset, 4 * mono_offset);
    }
    const Trace trace = call([&] { launch_to_mono(stereo.data(), mono.data(), n); });
    expect_result(trace, mono, [&](size_t i) { return (stereo[2 * i] + stereo[2 * i + 1]) / 2; });
    return trace;
}

CHECK("is right when n is a multiple of 4", 4, 8, 512, 4096) { run(n); }
CHECK("is right when n is no multiple of 4", 1, 2, 3, 5, 6, 7, 513, 1023, 20011) { run(n); }

CHECK("is right when the arrays are not aligned", 1, 2, 5, 8, 1027) {
    for (const size_t offset : {1, 2, 3}) {
        run(n, offset, 0);
        run(n, 0, offset);
        run(n, offset, offset);
    }
}

TRACE_CHECK("reads 16 bytes at a time", 4096) {
    const Trace trace = run(n);
    size_t wide = 0;
    for (const Step& step : trace.steps) wide += step.wide_read;
    const size_t percent = 100 * wide / (2 * n * sizeof(float));
    if (percent < 90) {
        fail("narrow-loads",
             "The result is right, but %zu%% of `stereo` was read 16 bytes at a time. Read it "
             "through "
             "a pointer to float4.",
             percent);
    }
    expect_threads(trace, 32);
}
