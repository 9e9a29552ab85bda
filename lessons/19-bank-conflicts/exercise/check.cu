#include "tools/checker/checker.h"
using namespace checker;

void launch_row_sums(const float* matrix, float* sums, int rows);

static void run(size_t rows) {
    const Array matrix = input("matrix", Memory::Device, {rows, 64});
    const Array sums = output("sums", Memory::Device, rows);
    const Trace trace = call([&] { launch_row_sums(matrix.data(), sums.data(), int(rows)); });
    expect_result(
        trace, sums,
        [&](size_t row) {
            double sum = 0;
            for (size_t k = 0; k < 64; k++) sum += matrix(row, k);
            return sum;
        },
        1e-4);
    if (rows < 64) return;
    expect_no_conflicts(trace);
    expect_few_loads(trace, 128 * rows, false, "Load each element once.");
    expect_coalesced_loads(trace);
}

CHECK("is right and free of conflicts for whole blocks", 64, 640) { run(n); }
CHECK("is right and free of conflicts for a short last block", 1, 63, 65, 1000) { run(n); }
