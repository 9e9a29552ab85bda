// Write a timer that can be trusted. median_ms() launches once to warm up. Then it takes `samples`
// timings with events, each of one call of launch_softsign(), and returns their median in
// milliseconds. `samples` is odd, and at most 99.

#include <algorithm>

#include "common/check.cuh"

__global__ void softsign(const float* x, float* y, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] / (1 + fabsf(x[i]));
}

void launch_softsign(const float* x, float* y, size_t n) {
    softsign<<<(n + 255) / 256, 256>>>(x, y, n);
    CUDA_CHECK(cudaGetLastError());
}

float median_ms(const float* x, float* y, size_t n, int samples) {
    float times[99] = {};
    float median = 0;
    // YOUR CODE: warm up, fill `times`, and set `median`.

    // END OF YOUR CODE
    return median;
}
