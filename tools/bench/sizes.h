// Which sizes to measure.
#pragma once

#include <cstddef>
#include <vector>

constexpr size_t largest_size = size_t{1} << 28;
const std::vector<size_t> add_sizes{1000, 10'000, 100'000, 1'000'000, 1 << 22, 1 << 24, 1 << 26};
const std::vector<size_t> sum_sizes{1'000'000, 1 << 24}, sides{1024, 2048, 4096};

// The usual sizes below `largest`, then `largest` itself.
inline std::vector<size_t> sizes_up_to(size_t largest,
                                       const std::vector<size_t>& usual = add_sizes) {
    std::vector<size_t> sizes;
    for (const size_t n : usual) {
        if (n < largest) sizes.push_back(n);
    }
    sizes.push_back(largest);
    return sizes;
}

// Halves n until three arrays fit the device and six the host, with room left for others.
inline size_t shrink_to_fit(size_t n, double device_bytes, double host_bytes) {
    constexpr double share = 0.75;
    const auto fits = [&] {
        const double array = static_cast<double>(n) * sizeof(float);
        return 3 * array <= share * device_bytes && 6 * array <= share * host_bytes;
    };
    while (n > 1 && !fits()) n /= 2;
    return n;
}
