#include "tools/checker/checker.h"
using namespace checker;

void halve_staged(float* data, size_t n, float* pinned, float* device, size_t capacity);

static Trace run(size_t n, size_t capacity) {
    const Array data = input("data", Memory::Pageable, n);
    const Array pinned = output("pinned", Memory::Pinned, capacity);
    const Array device = output("device", Memory::Device, capacity);
    mention("capacity = %zu", capacity);
    const Trace trace =
        call([&] { halve_staged(data.data(), n, pinned.data(), device.data(), capacity); });
    expect_result(trace, data, [&](size_t i) { return data[i] / 2; }, 0);
    return trace;
}

CHECK("is right when every piece is full", 2, 16, 40, 3072) { run(n, n < 1000 ? 2 : 1024); }
CHECK("is right when the last piece is short", 3, 7, 9, 23, 5003, 70001, past_the_grid) {
    run(n, n < 1000 ? 8 : n == 5003 ? 600 : n - 100);
}

TRACE_CHECK("goes through the pinned buffer", 4000) {
    for (const Step& step : run(n, 1000).steps) {
        if (step.kind == Step::Allocate) {
            fail("allocates",
                 "The result is right, but you allocate or pin %zu more bytes. That is slow, and "
                 "the two buffers are enough.",
                 step.bytes);
        }
        if (step.kind == Step::Copy && step.pageable && step.is_work()) {
            fail("pageable-copy",
                 "The result is right, but a copy %s the GPU uses ordinary memory. Go by way of "
                 "`pinned`, with a plain memcpy on the host.",
                 step.load.uploaded != 0 ? "to" : "from");
        }
    }
}
