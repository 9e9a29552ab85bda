// The arrays of a softmax of rows, and the proof that its result is right.
#pragma once

#include "common/matrices.cuh"

template <class Element>
struct SoftmaxJob {
    static constexpr size_t period = 61;

    // The inputs lie between 92 and 108, where exp of a float would overflow.
    SoftmaxJob(size_t rows, size_t columns)
        : in(repeating_rows<Element>(rows, columns, period, 1, {92, 108})),
          out(std::vector<Element>(rows * columns, Element(NAN))),
          columns(columns) {
        for (size_t row = 0; row < std::min(rows, period); row++) {
            const auto power = [&](size_t col) {
                return std::exp(double(float(in.host[row * columns + col])));
            };
            double sum = 0;
            for (size_t col = 0; col < columns; col++) sum += power(col);
            for (size_t col = 0; col < columns; col++) exact.push_back(power(col) / sum);
        }
    }

    // Float arithmetic may cost 1 part in 50,000, and rounding to bf16 up to 1 in 256 more.
    bool is_right() {
        out.take();
        const auto expected = [&](size_t row, size_t col) {
            return exact[row % period * columns + col];
        };
        const double relative = 2e-5 + (sizeof(Element) == 2 ? 1.0 / 256 : 0);
        return all_near("out", out.host, columns, expected, {0, relative});
    }
    void verify() {
        if (!is_right()) std::exit(1);
    }

    // For a plain copy of `in` to `out`.
    bool is_copy() {
        out.take();
        const auto expected = [&](size_t row, size_t col) {
            return double(float(in.host[row * columns + col]));
        };
        return all_near("out", out.host, columns, expected, {0, 0});
    }
    void verify_copy() {
        if (!is_copy()) std::exit(1);
    }

    MirrorOf<Element> in, out;
    size_t columns;
    std::vector<double> exact;
};
