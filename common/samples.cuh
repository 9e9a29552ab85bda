// Collects repeated timings of one thing, and sums them up.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "common/report.cuh"

class Samples {
public:
    void add(double us) { sorted.insert(std::upper_bound(sorted.begin(), sorted.end(), us), us); }

    // Quick work gets 101 samples. Slow work gets a tenth of a second's worth, but at least 3.
    // Nothing is quick on the emulator.
    [[nodiscard]] bool enough() const {
        const bool late = std::chrono::steady_clock::now() - start > std::chrono::milliseconds(100);
        return sorted.size() >= (late || on_emulator() ? 3 : 101);
    }

    // Half of the samples are below the median, and half lie between low() and high().
    [[nodiscard]] double median() const { return (sorted[last() / 2] + sorted[size() / 2]) / 2; }
    [[nodiscard]] double low() const { return sorted[last() / 4]; }
    [[nodiscard]] double high() const { return sorted[last() - last() / 4]; }
    [[nodiscard]] size_t size() const { return sorted.size(); }

    void print(const std::string& label) const {
        std::printf("%-32s %10.1f us  (spread %.1f, %zu sample%s)%s\n", label.c_str(), median(),
                    high() - low(), size(), size() == 1 ? "" : "s", caveat(label));
    }

private:
    [[nodiscard]] size_t last() const { return sorted.size() - 1; }

    std::vector<double> sorted;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};
