#include <cuda_bf16.h>

#include "tools/checker/checker.h"
using namespace checker;
using bf16 = __nv_bfloat16;

extern "C" void launch_add_rmsnorm(const bf16* update, bf16* residual, const bf16* gain, bf16* out,
                                   int rows, int columns, float epsilon);

static ArrayOf<bf16> scaled(const char* name, Shape shape, float size) {
    std::vector<bf16> values(shape.length());
    for (bf16& value : values) value = bf16(size * random_float());
    return {name, Memory::Device, shape, values};
}

static Trace run(size_t rows, size_t columns, float size = 2) {
    constexpr float epsilon = 1e-5F;
    const ArrayOf<bf16> update = scaled("update", {rows, columns}, size);
    const ArrayOf<bf16> residual = scaled("residual", {rows, columns}, size);
    const ArrayOf<bf16> gain = scaled("gain", columns, 1);
    const ArrayOf<bf16> out = output<bf16>("out", Memory::Device, {rows, columns});
    const auto sum = [&](size_t i) { return residual[i] + update[i]; };
    std::vector<double> means(rows);
    for (size_t i = 0; i < rows * columns; i++)
        means[i / columns] += sum(i) * sum(i) / double(columns);
    mention("%zu rows of %zu, with values of about %g", rows, columns, size);
    const Trace trace = call([&] {
        launch_add_rmsnorm(update.data(), residual.data(), gain.data(), out.data(), int(rows),
                           int(columns), epsilon);
    });
    expect_each(residual, sum, 1.0 / 256);
    const auto expected = [&](size_t i) {
        return sum(i) / std::sqrt(means[i / columns] + epsilon) * gain[i % columns];
    };
    expect_result(trace, out, expected, 1.0 / 64);  // Room to round to bf16 at every turn.
    return trace;
}

CHECK("is right for rows of any length", 1, 2, 31, 257, 1000, 4096) { run(3, n); }
CHECK("is right for very small and very large values", 40) {
    run(2, n, 1e-3F);
    run(2, n, 1e4F);
}
TRACE_CHECK("keeps to three reads and two writes", 1024, 4096) {
    expect_traffic(run(2, n), 2 * n * sizeof(bf16) * 21 / 4,
                   "Keep each new element in a register or in shared memory until its result is "
                   "written, and let neighbouring threads take neighbouring elements.");
}
