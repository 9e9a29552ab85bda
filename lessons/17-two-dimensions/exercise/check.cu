#include "tools/checker/checker.h"
using namespace checker;

void launch_blur(const float* in, float* out, int rows, int columns);

static Trace run(size_t rows, size_t columns) {
    const Array in = input("in", Memory::Device, {rows, columns});
    const Array out = output("out", Memory::Device, {rows, columns});
    mention("%zu rows of %zu", rows, columns);
    const Trace trace = call([&] { launch_blur(in.data(), out.data(), int(rows), int(columns)); });
    expect_result(trace, out, [&](size_t row, size_t column) {
        double sum = 0, count = 0;
        for (const size_t y : {row - 1, row, row + 1}) {
            for (const size_t x : {column - 1, column, column + 1}) {
                if (y < rows && x < columns) sum += in(y, x), count++;
            }
        }
        return sum / count;
    });
    return trace;
}

CHECK("is right for a wide image", 1, 2, 9, 37, 2049) { run(n > 37 ? 2 : n, 2 * n + 1); }
CHECK("is right for a tall image", 1, 2, 9, 37, 1367) { run(3 * n, n > 37 ? 2 : n); }
TRACE_CHECK("reads and writes along the rows", 64) { expect_coalesced(run(n, 2 * n), 2); }
