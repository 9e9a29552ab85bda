// The course's own stopwatch, which gives microseconds, and a warm-up on no elements.
#include "common/timers.cuh"

__global__ void totals(const float* x, float* sum, float* squares, size_t n) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        const float value = x[i];
        squares[i] = fmaf(value, value, squares[i]);
        sum[i] = value + sum[i];
    }
}

double accumulate_bandwidth(const float* x, float* sum, float* squares, size_t n) {
    totals<<<1, 1>>>(x, sum, squares, 0);
    const float us = event_time([&] { totals<<<8, 64>>>(x, sum, squares, n); });
    return 20.0f * n / us / 1000;
}
