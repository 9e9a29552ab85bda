#include "tools/checker/checker.h"
using namespace checker;

void launch_squares(const float* x, float* y, size_t n);

static void run(size_t n) {
    const Array x = input("x", Memory::Device, n), y = output("y", Memory::Device, n);
    const Trace trace = call([&] { launch_squares(x.data(), y.data(), n); });
    expect_result(trace, y, [&](size_t i) { return x[i] * x[i]; });
}

CHECK("is right for small arrays", 1, 33) { run(n); }
CHECK("is right past one block", 1025, 5000) { run(n); }
