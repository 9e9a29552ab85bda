// How fast does this kernel move memory? It keeps running totals for a mean and a variance.
//
// Call launch_accumulate() once, time it with events, and return the bandwidth in GB/s: the bytes
// that the kernel reads, plus those that it writes, over its time. A GB is 1e9 bytes. The caller
// has warmed up already, and a second launch would add x twice.

#include "common/check.cuh"

__global__ void accumulate(const float* x, float* sum, float* squares, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float value = x[i];
    sum[i] += value;
    squares[i] += value * value;
}

void launch_accumulate(const float* x, float* sum, float* squares, size_t n) {
    accumulate<<<(n + 255) / 256, 256>>>(x, sum, squares, n);
    CUDA_CHECK(cudaGetLastError());
}

double accumulate_bandwidth(const float* x, float* sum, float* squares, size_t n) {
    double gb_per_second = 0;
    // YOUR CODE: time one launch, count its bytes, and set `gb_per_second`.

    // END OF YOUR CODE
    return gb_per_second;
}
