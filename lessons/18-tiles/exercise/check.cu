#include "tools/checker/checker.h"
using namespace checker;

void launch_stencil(const float* in, float* out, int n);

static Trace run(size_t n) {
    const Array in = input("in", Memory::Device, n), out = output("out", Memory::Device, n);
    const Trace trace = call([&] { launch_stencil(in.data(), out.data(), int(n)); });
    expect_result(trace, out, [&](size_t i) {
        double sum = 0;
        for (size_t k = 0; k <= 16; k++) sum += i + k - 8 < n ? in[i + k - 8] : 0;
        return sum;
    });
    return trace;
}

CHECK("is right within one block", 1, 2, 9, 20, 256) { run(n); }
CHECK("is right where blocks meet", 257, 260, 1000, 5003) { run(n); }
TRACE_CHECK("loads each element about once", 5003) {
    const Trace trace = run(n);
    expect_few_loads(trace, 2 * n, false, "Load a tile into shared memory, and add from there.");
    expect_readers(trace, 256);
}
