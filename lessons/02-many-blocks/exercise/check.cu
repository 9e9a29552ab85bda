#include "tools/checker/checker.h"
using namespace checker;

void launch_saxpy(float a, const float* x, float* y, size_t n);

static Trace run(size_t n) {
    const float a = 3 + random_float() / 4;
    const Array x = input("x", Memory::Device, n), y = input("y", Memory::Device, n);
    const Trace trace = call([&] { launch_saxpy(a, x.data(), y.data(), n); });
    expect_result(trace, y, [&](size_t i) { return a * x[i] + y[i]; });
    return trace;
}

CHECK("is right when the blocks are full", 1024, 2048, 3072) { run(n); }
CHECK("is right when threads are left over", 1, 2, 31, 33, 257, 1023, 1025, 1'048'601,
      past_the_grid) {
    run(n);
}

TRACE_CHECK("uses many blocks", 20480) {
    for (const Step& step : run(n).steps) {
        if (step.writing_threads > step.block_threads) return;
    }
    fail("one-block",
         "The result is right, but one block does all the work of a launch, and one block uses "
         "only a small part of a GPU. Launch many, and use blockIdx.x in the index.");
}
