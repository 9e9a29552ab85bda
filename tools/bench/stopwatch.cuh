// Times one launch, with no launch latency in the interval and the cache in a known state.
#pragma once

#include "common/kernel_timers.cuh"

// Reading leaves the cache with nothing to write back on the next kernel's time. The array holds
// zeros, so the store never happens; it is there to keep the compiler from dropping the load.
__global__ void read_through(float* zeros) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (zeros[i] != 0) zeros[i] = 0;
}

class Stopwatch {
public:
    // The GPU spins for `head_start` more ticks, in which a slow caller can queue its work.
    explicit Stopwatch(long long head_start = 0) : head_start(head_start) {
        CUDA_CHECK(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
        blocks = 2 * static_cast<size_t>(cache_bytes) / (threads * sizeof(float)) + 1;
        CUDA_CHECK(cudaMalloc(&zeros, blocks * threads * sizeof(float)));
        CUDA_CHECK(cudaMemset(zeros, 0, blocks * threads * sizeof(float)));
    }
    ~Stopwatch() { CUDA_CHECK(cudaFree(zeros)); }
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;

    // Arrays that fit in the cache are timed there, as the CPU's are. Larger ones start outside it.
    [[nodiscard]] bool is_warm(size_t n) const {
        return 3 * n * sizeof(float) <= static_cast<size_t>(cache_bytes);
    }

    [[nodiscard]] double time(const Work& launch, size_t n) const {
        if (is_warm(n)) {
            launch();
        } else {
            read_through<<<blocks, threads>>>(zeros);
            CUDA_CHECK(cudaGetLastError());
        }
        if (head_start != 0) spin<<<1, 1>>>(head_start);
        return queued_time(launch);
    }

private:
    static constexpr size_t threads = 1024;
    long long head_start;
    int cache_bytes = 0;
    size_t blocks = 0;
    float* zeros = nullptr;
};
