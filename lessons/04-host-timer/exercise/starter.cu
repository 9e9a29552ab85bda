// Time a kernel with the host's clock. timed_clamp() calls launch_clamp() once, and returns how
// long the kernel took, in milliseconds and with the fraction.
//
// The caller has just queued work of its own, which may still be running. Keep it off your clock.

#include <chrono>
#include <ctime>

#include "common/check.cuh"

__global__ void clamp(const float* x, float* y, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) y[i] = fminf(fmaxf(x[i], -1.0f), 1.0f);
}

void launch_clamp(const float* x, float* y, size_t n) {
    clamp<<<(n + 255) / 256, 256>>>(x, y, n);
    CUDA_CHECK(cudaGetLastError());
}

// The host's clock, in milliseconds.
double now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

double timed_clamp(const float* x, float* y, size_t n) {
    double ms = 0;
    // YOUR CODE: call launch_clamp between two calls of now(), and set `ms`.

    // END OF YOUR CODE
    return ms;
}
