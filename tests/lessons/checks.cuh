// What the lessons' tests share: awkward sizes, poisoned arrays and exact comparison.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "common/arrays.h"
#include "common/check.cuh"

// Elements after an output that must stay NaN. A GPU itself says nothing about a stray write.
constexpr size_t margin = 4096;

enum class Place { pageable, pinned, device };

// An array of floats that frees itself. `skew` moves its start off the allocation's alignment.
class Buffer {
public:
    Buffer(Place place, const std::vector<float>& values, size_t skew = 0)
        : place(place), size(values.size()), skew(skew) {
        const size_t bytes = (skew + size) * sizeof(float);
        if (place == Place::device) {
            CUDA_CHECK(cudaMalloc(&base, bytes));
        } else if (place == Place::pinned) {
            CUDA_CHECK(cudaMallocHost(&base, bytes));
        } else {
            base = new float[skew + size];
        }
        CUDA_CHECK(cudaMemcpy(data(), values.data(), size * sizeof(float), cudaMemcpyDefault));
        CUDA_CHECK(cudaDeviceSynchronize());
    }
    ~Buffer() {
        if (place == Place::pageable) delete[] base;
        if (place == Place::pinned) CUDA_CHECK(cudaFreeHost(base));
        if (place == Place::device) CUDA_CHECK(cudaFree(base));
    }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    [[nodiscard]] float* data() const { return base + skew; }

    // Host memory is read with no call to CUDA, so a wait that the lesson lacks is not made here.
    [[nodiscard]] std::vector<float> read() const {
        if (place != Place::device) return {data(), data() + size};
        std::vector<float> values(size);
        CUDA_CHECK(cudaMemcpy(values.data(), data(), size * sizeof(float), cudaMemcpyDeviceToHost));
        return values;
    }

private:
    Place place;
    size_t size;
    size_t skew;
    float* base = nullptr;
};

inline std::vector<float> nans(size_t n) { return std::vector<float>(n, NAN); }

// Random a and b, and a c of NaN, all in one place.
struct Problem {
    Problem(Place place, size_t n, std::array<size_t, 3> skew = {})
        : x(random_floats(n, 3)),
          y(random_floats(n, 4)),
          a(place, x, skew[0]),
          b(place, y, skew[1]),
          c(place, nans(n + margin), skew[2]) {}

    // c must be a with b added `adds` times.
    void check(int adds = 1) const {
        const std::vector<float> result = c.read();
        const size_t n = x.size();
        size_t first_wrong = 0;
        for (; first_wrong < n; first_wrong++) {
            float expected = x[first_wrong];
            for (int k = 0; k < adds; k++) expected += y[first_wrong];
            if (result[first_wrong] != expected) break;
        }
        CHECK(first_wrong == n);
        const auto is_written = [](float value) { return !std::isnan(value); };
        const auto written_past_the_end =
            std::count_if(&result[n], &result[n] + margin, is_written);
        CHECK(written_past_the_end == 0);
    }

    std::vector<float> x, y;
    Buffer a, b, c;
};

// add(a, b, c, n) must be right for arrays in `place`, at each size.
void check_sizes(Place place, const auto& add, const std::vector<size_t>& sizes) {
    for (const size_t n : sizes) {
        CAPTURE(n);
        const Problem problem(place, n);
        add(problem.a.data(), problem.b.data(), problem.c.data(), n);
        problem.check();
    }
}

// The sizes lie on either side of a warp and of a block; the last is a prime that no grid divides.
template <class Add>
void check_add(Place place, const Add& add, size_t largest = SIZE_MAX) {
    std::vector<size_t> sizes{1, 31, 32, 33, 1023, 1024, 1025, 1'000'003};
    while (sizes.back() > largest) sizes.pop_back();
    check_sizes(place, add, sizes);
}

// Gives trip(host, gpu, n) the form that check_add takes, with device arrays of NaN.
template <class Arrays>
auto through_gpu(auto trip) {
    return [trip](float* a, float* b, float* c, size_t n) {
        const std::vector<float> poison = nans(n);
        const Buffer d_a(Place::device, poison), d_b(Place::device, poison);
        const Buffer d_c(Place::device, poison);
        trip(Arrays{a, b, c}, Arrays{d_a.data(), d_b.data(), d_c.data()}, n);
        // Freeing waits for the device, so look at the result before that can hide a missing wait.
        CHECK(c[n - 1] == a[n - 1] + b[n - 1]);
    };
}
