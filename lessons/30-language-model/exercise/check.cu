#include <cuda_bf16.h>

#include <cstdint>

#include "tools/checker/checker.h"
using namespace checker;
using bf16 = __nv_bfloat16;

extern "C" void launch_quantize(const bf16* weights, int8_t* small, float* scales, int rows,
                                int columns);
extern "C" void launch_matvec_int8(const int8_t* small, const float* scales, const float* x,
                                   float* y, int rows, int columns);

static Trace multiply(size_t rows, size_t n) {
    const size_t columns = (n + 3) / 4 * 4;
    const ArrayOf<int8_t> small = input<int8_t>("small", Memory::Device, Shape(rows, columns));
    const Array scales = input("scales", Memory::Device, rows),
                x = input("x", Memory::Device, columns);
    const Array y = output("y", Memory::Device, rows);
    mention("matvec_int8 on %zu rows of %zu", rows, columns);
    const Trace trace = call([&] {
        launch_matvec_int8(small.data(), scales.data(), x.data(), y.data(), int(rows),
                           int(columns));
    });
    const auto expected = [&](size_t row) {
        double dot = 0;
        for (size_t k = 0; k < columns; k++) dot += small(row, k) * x[k];
        return scales[row] * dot;
    };
    expect_result(trace, y, expected, 1e-2);  // Large terms may cancel.
    return trace;
}

// Row r has values of about 3 r, so the first holds zeros. Odd rows have a large negative one.
static Trace quantize(size_t rows, size_t n) {
    const size_t columns = (n + 3) / 4 * 4;
    std::vector<bf16> values(rows * columns);
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < columns; k++) {
            const bool is_large = row % 2 == 1 && k == (row == 1 ? columns - 1 : 0);
            values[row * columns + k] = bf16(3.0F * float(row) * (is_large ? -7 : random_float()));
        }
    }
    const ArrayOf<bf16> weights("weights", Memory::Device, {rows, columns}, values);
    const ArrayOf<int8_t> small = output<int8_t>("small", Memory::Device, {rows, columns});
    const Array scales = output("scales", Memory::Device, rows);
    std::vector<double> exact(rows);
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < columns; k++)
            exact[row] = std::fmax(exact[row], std::fabs(weights(row, k)) / 127);
    }
    mention("quantize on %zu rows of %zu", rows, columns);
    const Trace trace = call([&] {
        launch_quantize(weights.data(), small.data(), scales.data(), int(rows), int(columns));
    });

    // Any scale will do for zeros, and a tie may go either way.
    const std::vector<float> found = scales.read();
    expect_each(scales, [&](size_t row) {
        return row == 0 && std::isfinite(found[0]) ? found[0] : exact[row];
    });
    const std::vector<int8_t> chosen = small.read();
    expect_result(trace, small, [&](size_t row, size_t k) {
        const double ratio = row == 0 ? 0 : weights(row, k) / exact[row];
        const double given = chosen[row * columns + k];
        return std::fabs(given - ratio) <= 0.501 ? given : std::round(ratio);
    });
    return trace;
}

CHECK("multiplies by rows of any length", 4, 36, 132, 576) { multiply(5, n); }
CHECK("quantizes rows of any length", 4, 36, 576) { quantize(5, n); }
TRACE_CHECK("shares each row among the lanes", 1536) {
    constexpr size_t rows = 8;
    const char* advice =
        "Let each lane take its own part of the row, and let the warp join their results.";
    for (const auto kernel : {multiply, quantize}) {
        const Trace trace = kernel(rows, n);
        expect_few_loads(trace, 4 * rows * n, false, advice);
        expect_readers(trace, 32 * rows);
    }
}
