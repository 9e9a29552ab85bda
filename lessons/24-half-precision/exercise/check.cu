#include <cuda_bf16.h>

#include "tools/checker/checker.h"
using namespace checker;
using bf16 = __nv_bfloat16;

extern "C" void launch_rmsnorm(const bf16* x, const bf16* gain, bf16* out, int rows, int columns,
                               float epsilon);

static ArrayOf<bf16> scaled(const char* name, Shape shape, float size) {
    std::vector<bf16> values(shape.length());
    for (bf16& value : values) value = bf16(size * random_float());
    return {name, Memory::Device, shape, values};
}

static Trace run(size_t rows, size_t columns, float size, float epsilon = 1e-5F,
                 int roundings = 3) {
    const ArrayOf<bf16> x = scaled("x", {rows, columns}, size),
                        gain = scaled("gain", columns, roundings == 1 ? 100 : 1);
    const ArrayOf<bf16> out = output<bf16>("out", Memory::Device, {rows, columns});
    std::vector<double> means(rows);
    for (size_t i = 0; i < rows * columns; i++) means[i / columns] += x[i] * x[i] / double(columns);
    mention("%zu rows of %zu, with values of about %g and epsilon = %g%s", rows, columns, size,
            epsilon,
            roundings == 1 ? "; a result that is nearly right was rounded to bf16 on the way" : "");
    const Trace trace = call([&] {
        launch_rmsnorm(x.data(), gain.data(), out.data(), int(rows), int(columns), epsilon);
    });
    const auto expected = [&](size_t row, size_t k) {
        return x(row, k) / std::sqrt(means[row] + epsilon) * gain[k];
    };
    expect_result(trace, out, expected, roundings / 255.0);
    return trace;
}

CHECK("is right for rows of any length", 1, 2, 31, 257, 1000) { run(3, n, 2); }
CHECK("is right for very small and very large values", 40, 600) {
    run(2, n, 1e-3F);
    run(2, n, 1e-2F, 1e-3F);
    run(2, n, 1e4F);
}
CHECK("rounds only the result", 2, 200000) { run(n < 100 ? 500 : 1, n, 1, 1e-12F, 1); }
TRACE_CHECK("shares a row among the block's threads", 4096) {
    const Trace trace = run(2, n, 1);
    expect_coalesced(trace);
    expect_traffic(trace, 2 * n * sizeof(bf16) * 6,
                   "Let each thread take every 256th element, and let block_sum join their sums.");
}
