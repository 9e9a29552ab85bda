// Arrays from Part 2 on: random values on the host, and their copy on the GPU.
#pragma once

#include <cstdint>
#include <vector>

#include "common/check.cuh"

// With whole numbers, float arithmetic is exact in any order, so results can be compared exactly.
enum class Values { fractions, whole_numbers };

// The same seed gives the same values: from -1 to 1, or whole numbers from -8 to 8.
inline std::vector<float> random_values(size_t n, uint64_t seed, Values kind) {
    std::vector<float> values(n);
    for (float& value : values) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        const int bits = static_cast<int>(seed >> 40);
        value = kind == Values::fractions ? float(bits) / (1 << 23) - 1 : float(bits % 17 - 8);
    }
    return values;
}

template <class T>
class MirrorOf {
public:
    explicit MirrorOf(std::vector<T> values) : host(std::move(values)) {
        CUDA_CHECK(cudaMalloc(&gpu, bytes()));
        CUDA_CHECK(cudaMemcpy(gpu, host.data(), bytes(), cudaMemcpyHostToDevice));
    }
    ~MirrorOf() { CUDA_CHECK(cudaFree(gpu)); }
    MirrorOf(const MirrorOf&) = delete;
    MirrorOf& operator=(const MirrorOf&) = delete;

    // Fetches a result, and leaves NaN in its place, so that the next work cannot live off it.
    void take() {
        CUDA_CHECK(cudaMemcpy(host.data(), gpu, bytes(), cudaMemcpyDeviceToHost));
        CUDA_CHECK(cudaMemset(gpu, 0xff, bytes()));
    }

    std::vector<T> host;
    T* gpu = nullptr;

private:
    [[nodiscard]] size_t bytes() const { return host.size() * sizeof(T); }
};
using Mirror = MirrorOf<float>;
