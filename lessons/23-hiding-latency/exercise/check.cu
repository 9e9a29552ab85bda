#include "tools/checker/checker.h"
using namespace checker;

void launch_softmax(const float* in, float* out, int rows, int columns);

static Trace run(size_t rows, size_t columns, float shift) {
    std::vector<float> values(rows * columns);
    for (float& value : values) value = 4 * random_float() + shift;
    const Array in("in", Memory::Device, {rows, columns}, values);
    const Array out = output("out", Memory::Device, {rows, columns});
    std::vector<double> sums(rows);
    for (size_t i = 0; i < values.size(); i++) sums[i / columns] += std::exp(in[i] - shift);
    mention("%zu rows of %zu, with values near %g", rows, columns, shift);
    const Trace trace =
        call([&] { launch_softmax(in.data(), out.data(), int(rows), int(columns)); });
    expect_result(trace, out,
                  [&](size_t i) { return std::exp(in[i] - shift) / sums[i / columns]; });
    return trace;
}

CHECK("is right for rows of any length", 1, 2, 31, 33, 1000) { run(3, n, 0); }
CHECK("is right for very large and very small values", 2, 100) {
    run(2, n, 500);
    run(2, n, -500);
}
TRACE_CHECK("keeps to two reads and one write", 16384) {
    const Trace trace = run(2, n, 0);
    double sectors = 0;
    for (const Step& step : trace.steps)
        sectors += step.global.loads.transactions + step.global.stores.transactions;
    const double passes = sectors * 32 / double(2 * n * sizeof(float));
    if (passes <= 3.2) return;
    fail("over-budget",
         "The result is right, but it moves the matrix %.1f times, and the budget is 3. Find m and "
         "s in the same pass, with neighbouring threads on neighbouring elements.",
         passes);
}
