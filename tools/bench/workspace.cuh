// The arrays that all contenders share, and the means to spoil and to verify them.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include "common/arrays.h"
#include "common/check.cuh"
#include "tools/bench/lesson.h"

class Workspace : public Buffers {
public:
    // Holds `wanted` elements, or fewer where the system will not pin that many, as under WSL2.
    explicit Workspace(size_t wanted) : elements(wanted) {
        CUDA_CHECK(cudaMallocHost(&staging, staging_limit));
        while (cudaMallocHost(&pinned.a, 3 * padded() * sizeof(float)) != cudaSuccess) {
            const cudaError_t refusal = cudaGetLastError();
            if (elements == 1) CUDA_CHECK(refusal);
            elements /= 2;
        }
        pinned = split(pinned.a);
        heap.reset(new float[3 * padded()]);  // Untouched, so that fill() places the pages.
        pageable = split(heap.get());
        for (float** array : {&gpu.a, &gpu.b, &gpu.c}) {
            CUDA_CHECK(cudaMalloc(array, elements * sizeof(float)));
        }
        for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));
        fill();
    }

    ~Workspace() {
        for (cudaStream_t stream : streams) CUDA_CHECK(cudaStreamDestroy(stream));
        for (float* array : {gpu.a, gpu.b, gpu.c}) CUDA_CHECK(cudaFree(array));
        for (float* array : {pinned.a, staging}) CUDA_CHECK(cudaFreeHost(array));
    }

    [[nodiscard]] size_t capacity() const { return elements; }

    // NaN in every output and in the device's inputs: no contender can live off another's work.
    void poison(size_t n) const {
        for (float* array : {gpu.a, gpu.b, gpu.c}) poison_on_gpu(array, n);
#pragma omp parallel for
        for (size_t i = 0; i < n; i++) pageable.c[i] = pinned.c[i] = NAN;
    }

    static void poison_on_gpu(float* array, size_t n) {
        CUDA_CHECK(cudaMemset(array, 0xff, n * sizeof(float)));
        CUDA_CHECK(cudaDeviceSynchronize());
    }

    // These two only queue the copies.
    void upload(const Arrays& host, size_t n) const {
        const size_t bytes = n * sizeof(float);
        CUDA_CHECK(cudaMemcpyAsync(gpu.a, host.a, bytes, cudaMemcpyHostToDevice, streams[0]));
        CUDA_CHECK(cudaMemcpyAsync(gpu.b, host.b, bytes, cudaMemcpyHostToDevice, streams[0]));
    }

    void download(const Arrays& host, size_t n) const {
        const size_t bytes = n * sizeof(float);
        CUDA_CHECK(cudaMemcpyAsync(host.c, gpu.c, bytes, cudaMemcpyDeviceToHost, streams[1]));
    }

    [[nodiscard]] bool holds_sum(const Arrays& host, size_t n) const {
        size_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
        for (size_t i = 0; i < n; i++) wrong += host.c[i] != pageable.a[i] + pageable.b[i];
        return wrong == 0;
    }

    [[nodiscard]] bool gpu_holds_sum(size_t n) const {
        CUDA_CHECK(cudaMemcpy(pinned.c, gpu.c, n * sizeof(float), cudaMemcpyDeviceToHost));
        return holds_sum(pinned, n);
    }

private:
    // Whole pages, so that b and c are aligned as well as a is.
    [[nodiscard]] size_t padded() const { return (elements + 1023) / 1024 * 1024; }
    [[nodiscard]] Arrays split(float* all) const {
        return {all, all + padded(), all + 2 * padded()};
    }

    // All cores take part, so each page lies near the core that will add it.
    void fill() {
        constexpr size_t piece = 1 << 16;
#pragma omp parallel for
        for (size_t i = 0; i < elements; i += piece) {
            const size_t count = std::min(piece, elements - i);
            const std::vector<float> values = random_floats(2 * count, i / piece);
            for (const Arrays& host : {pageable, pinned}) {
                std::copy_n(values.data(), count, host.a + i);
                std::copy_n(values.data() + count, count, host.b + i);
                std::fill_n(host.c + i, count, NAN);
            }
        }
    }

    size_t elements;
    std::unique_ptr<float[]> heap;
};
