#include "tools/checker/checker.h"
using namespace checker;

__global__ void strided_copy(const float* in, float* out, size_t n, size_t step);

static Trace run(size_t n, unsigned blocks, unsigned threads) {
    const size_t step = 3 + n % 2;
    const Array in = input("in", Memory::Device, (n - 1) * step + 1);
    const Array out = output("out", Memory::Device, n);
    mention("step = %zu, launched as <<<%u, %u>>>", step, blocks, threads);
    const Trace trace =
        call([&] { strided_copy<<<blocks, threads>>>(in.data(), out.data(), n, step); });
    expect_result(trace, out, [&](size_t i) { return in[i * step]; }, 0);
    return trace;
}

CHECK("is right when several blocks must stride", 1, 2, 8, 9, 17, 33, 1025, 30011) {
    n < 1000 ? run(n, 2, 4) : run(n, 7, 96);
}
CHECK("is right with a single block", 1, 2, 33, 1023) {
    run(n, 1, 1);
    run(n, 1, 32);
}
CHECK("is right with more threads than elements", 1, 31, 1025) { run(n, 5, 1024); }
TRACE_CHECK("shares the work among all the blocks", 5000) { expect_threads(run(n, 4, 64), 200); }
