// What Part 3's jobs share. A CPU would need minutes to work out a large result in doubles. So the
// inputs' rows repeat, after a prime number of them, and a few rows of doubles check every element.
#pragma once

#include <cuda_bf16.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "common/arrays.h"
#include "common/mirror.cuh"

struct Interval {
    float low, high;
};

// Random values. Row r is the same as row r % period.
template <class T>
std::vector<T> repeating_rows(size_t rows, size_t columns, size_t period, uint64_t seed,
                              Interval range) {
    std::vector<T> values;
    values.reserve(rows * columns);
    const size_t distinct = std::min(rows, period) * columns;
    for (const float x : random_values(distinct, seed, Values::fractions))
        values.push_back(T(range.low + (range.high - range.low) * (x + 1) / 2));
    values.resize(rows * columns);
    for (size_t i = distinct; i < values.size(); i++) values[i] = values[i - distinct];
    return values;
}

// A result may be off by `absolute`, plus `relative` times its own size.
struct Tolerance {
    double absolute, relative;
};

// Whether each element is near expected(row, column); prints the first that is not. NaN never is.
template <class T, class Expected>
bool all_near(const char* name, const std::vector<T>& values, size_t columns,
              const Expected& expected, Tolerance tolerance) {
    const auto first_wrong = [&](size_t row) {
        size_t col = 0;
        for (; col < columns; col++) {
            const double found = float(values[row * columns + col]), wanted = expected(row, col);
            const double allowed = tolerance.absolute + tolerance.relative * std::fabs(wanted);
            if (!(std::fabs(found - wanted) <= allowed)) break;
        }
        return col;
    };
    std::vector<size_t> wrong(values.size() / columns);
#pragma omp parallel for
    for (size_t row = 0; row < wrong.size(); row++) wrong[row] = first_wrong(row);
    for (size_t row = 0; row < wrong.size(); row++) {
        const size_t col = wrong[row];
        if (col == columns) continue;
        std::printf("wrong: %s[%zu][%zu] is %.6g, but should be %.6g\n", name, row, col,
                    float(values[row * columns + col]), expected(row, col));
        return false;
    }
    return true;
}

// Ends the program unless `size` is a multiple of what the hardware needs.
inline void require_multiple(const char* name, size_t size, size_t multiple, const char* reason) {
    if (size % multiple == 0) return;
    std::fprintf(stderr, "error: %s is %zu, but must be a multiple of %zu, since %s\n", name, size,
                 multiple, reason);
    std::exit(2);
}
