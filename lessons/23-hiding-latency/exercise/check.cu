#include "tools/checker/checker.h"
using namespace checker;

void launch_softmax(const float* in, float* out, int rows, int columns);

// `shaped` gives an element from its column and a random number.
template <class Shaped>
static Trace run(size_t rows, size_t columns, const char* kind, const Shaped& shaped) {
    std::vector<float> values(rows * columns);
    std::vector<double> most(rows, -INFINITY), sums(rows);
    for (size_t i = 0; i < values.size(); i++) {
        values[i] = shaped(i % columns, 4 * random_float());
        most[i / columns] = std::fmax(most[i / columns], values[i]);
    }
    const Array in("in", Memory::Device, {rows, columns}, values);
    const Array out = output("out", Memory::Device, {rows, columns});
    const auto power = [&](size_t i) { return std::exp(in[i] - most[i / columns]); };
    for (size_t i = 0; i < values.size(); i++) sums[i / columns] += power(i);
    mention("%zu rows of %zu, with %s", rows, columns, kind);
    const Trace trace =
        call([&] { launch_softmax(in.data(), out.data(), int(rows), int(columns)); });
    expect_result(trace, out, [&](size_t i) { return power(i) / sums[i / columns]; });
    return trace;
}

static Trace run(size_t rows, size_t columns) {
    return run(rows, columns, "values near 0", [](size_t, float x) { return x; });
}

CHECK("is right for rows of any length", 1, 2, 31, 33, 1000) { run(3, n); }
CHECK("is right for very large and very small values", 2, 4, 100) {
    run(2, n, "values near 500", [](size_t, float x) { return x + 500; });
    run(2, n, "values near -500", [](size_t, float x) { return x - 500; });
    for (const size_t peak : {size_t{0}, n / 2, n - 1}) {
        run(2, n, "one value 200 above the rest",
            [&](size_t k, float x) { return k == peak ? x + 200 : x; });
    }
    run(2, n, "-INFINITY in each row's second half",
        [&](size_t k, float x) { return k < n / 2 ? x : -INFINITY; });
    run(2, n, "-INFINITY in each row's first half",
        [&](size_t k, float x) { return k < n / 2 ? -INFINITY : x; });
}
TRACE_CHECK("keeps to two reads and one write", 16384) {
    const Trace trace = run(2, n);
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
