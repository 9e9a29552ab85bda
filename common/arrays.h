// Makes a lesson's inputs and checks its output.
#pragma once

#include <cmath>
#include <cstdio>
#include <random>
#include <span>
#include <vector>

// n floats from a bell curve. The same seed gives the same floats, so a failure can be repeated.
inline std::vector<float> random_floats(size_t n, unsigned seed) {
    std::mt19937 engine(seed);
    std::normal_distribution<float> normal;
    std::vector<float> values(n);
    for (float& value : values) value = normal(engine);
    return values;
}

// Whether every c[i] is exactly expected(i); prints the first that is not. A float addition rounds
// alike on a CPU and a GPU, so there is no tolerance. NaN equals nothing, so a missed element
// fails.
template <class Expected>
bool all_match(std::span<const float> c, const Expected& expected, const char* name = "c") {
    for (size_t i = 0; i < c.size(); i++) {
        if (c[i] == expected(i)) continue;
        std::printf("wrong: %s[%zu] is %.9g, but should be %.9g\n", name, i, c[i], expected(i));
        return false;
    }
    return true;
}

inline void print_ok(size_t n) { std::printf("ok: all %zu elements match the CPU's\n", n); }

template <class Expected>
bool verify_each(std::span<const float> c, const Expected& expected) {
    if (!all_match(c, expected)) return false;
    print_ok(c.size());
    return true;
}

inline bool verify_sum(std::span<const float> c, std::span<const float> a,
                       std::span<const float> b) {
    return verify_each(c, [&](size_t i) { return a[i] + b[i]; });
}
