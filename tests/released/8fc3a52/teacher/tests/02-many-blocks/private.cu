#include "tools/checker/checker.h"
using namespace checker;

void launch_saxpy(float a, const float* x, float* y, size_t n);

CHECK("is right for a negative a", 1, 777) {
    const Array x = input("x", Memory::Device, n), y = input("y", Memory::Device, n);
    const Trace trace = call([&] { launch_saxpy(-2, x.data(), y.data(), n); });
    expect_result(trace, y, [&](size_t i) { return -2 * x[i] + y[i]; });
}
