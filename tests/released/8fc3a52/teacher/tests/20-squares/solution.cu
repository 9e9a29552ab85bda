#include "common/check.cuh"

__global__ void squares(const float* x, float* y, size_t n) {
    const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] * x[i];
}

void launch_squares(const float* x, float* y, size_t n) {
    squares<<<(n + 255) / 256, 256>>>(x, y, n);
    CUDA_CHECK(cudaGetLastError());
}
