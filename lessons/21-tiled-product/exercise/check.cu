#include "tools/checker/checker.h"
using namespace checker;

void launch_distances(const float* a, const float* b, float* c, int rows, int inner, int columns);

static Trace run(size_t rows, size_t inner, size_t columns) {
    const Array a = input("a", Memory::Device, {rows, inner});
    const Array b = input("b", Memory::Device, {columns, inner});
    const Array c = output("c", Memory::Device, {rows, columns});
    mention("rows = %zu, inner = %zu, columns = %zu", rows, inner, columns);
    const Trace trace = call([&] {
        launch_distances(a.data(), b.data(), c.data(), int(rows), int(inner), int(columns));
    });
    expect_result(trace, c, [&](size_t row, size_t column) {
        double sum = 0;
        for (size_t k = 0; k < inner; k++)
            sum += (a(row, k) - b(column, k)) * (a(row, k) - b(column, k));
        return sum;
    });
    return trace;
}

CHECK("is right when the sides are multiples of 64", 64) { run(n, n, 2 * n); }
CHECK("is right at ragged edges", 1, 2, 17, 67) {
    run(n, n + 2, n + 5);
    run(n + 3, n, 1);
}
TRACE_CHECK("shares its loads through tiles", 64) {
    expect_few_loads(run(n, n, n), n * n * n / 3, false,
                     "Let each block load a tile of each array once.");
}
