#include "tools/checker/checker.h"
using namespace checker;

void launch_times_vector(const float* matrix, const float* x, float* y, int rows, int columns);

static Trace run(size_t rows, size_t columns) {
    const Array matrix = input("matrix", Memory::Device, {rows, columns});
    const Array x = input("x", Memory::Device, columns), y = output("y", Memory::Device, rows);
    mention("%zu rows of %zu", rows, columns);
    const Trace trace = call(
        [&] { launch_times_vector(matrix.data(), x.data(), y.data(), int(rows), int(columns)); });
    expect_result(
        trace, y,
        [&](size_t row) {
            double sum = 0;
            for (size_t k = 0; k < columns; k++) sum += matrix(row, k) * x[k];
            return sum;
        },
        2e-4);
    return trace;
}

CHECK("is right for long rows", 1, 2, 9, 37) { run(n, 30 * n + 3); }
CHECK("is right for short rows", 1, 2, 9, 37, past_the_grid) {
    n <= 37 ? run(9 * n, n) : run(n / 128 + 1, 3);  // A row for each warp, and one more.
}
TRACE_CHECK("reads the matrix coalesced", 128) {
    const Trace trace = run(n, 512);
    expect_readers(trace, 256);
    expect_coalesced_loads(trace);
}
