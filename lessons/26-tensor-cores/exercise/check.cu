#include <cuda_bf16.h>

#include "tools/checker/checker.h"
using namespace checker;
using bf16 = __nv_bfloat16;

void launch_linear(const bf16* a, const bf16* b, const float* bias, bf16* out, int M, int N, int K);

static Trace run(size_t M, size_t N, size_t K) {
    const ArrayOf<bf16> a = input<bf16>("a", Memory::Device, Shape(M, K)),
                        b = input<bf16>("b", Memory::Device, Shape(N, K));
    const Array bias = input("bias", Memory::Device, N);
    const ArrayOf<bf16> out = output<bf16>("out", Memory::Device, {M, N});
    mention("M = %zu, N = %zu and K = %zu", M, N, K);
    const Trace trace = call([&] {
        launch_linear(a.data(), b.data(), bias.data(), out.data(), int(M), int(N), int(K));
    });
    const auto expected = [&](size_t row, size_t col) {
        double sum = bias[col];
        for (size_t k = 0; k < K; k++) sum += a(row, k) * b(col, k);
        return std::fmax(sum, 0);
    };
    expect_result(trace, out, expected, 1.0 / 64);
    return trace;
}

static size_t in_sixteens(size_t n) { return (n + 15) / 16 * 16; }

CHECK("is right for square matrices", 16, 48) {
    run(in_sixteens(n), in_sixteens(n), in_sixteens(n));
}
CHECK("is right for other shapes", 32) {
    run(n, 3 * n, 16);
    run(3 * n, 16, n);
}
TRACE_CHECK("stores only the result, and coalesced", 64) {
    const Trace trace = run(n, n, n);
    double sectors = 0;
    for (const Step& step : trace.steps) sectors += step.global.stores.transactions;
    const double times = sectors * 32 / double(n * n * sizeof(bf16));
    if (times <= 2.1) return;
    fail("over-budget",
         "The result is right, but its stores touch %.1f times the sectors that `out` has. Store "
         "the accumulator in shared memory, and let neighbouring lanes write neighbouring results.",
         times);
}
