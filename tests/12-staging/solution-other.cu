// Two host threads, each with its own half of both buffers and its own stream.
#include <algorithm>

__global__ void scale(float* data, size_t n) {
    const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] *= 0.5f;
}

void halve_staged(float* data, size_t n, float* pinned, float* device, size_t capacity) {
    const size_t half = capacity / 2;
#pragma omp parallel for
    for (size_t worker = 0; worker < 2; worker++) {
        float *near = pinned + worker * half, *far = device + worker * half;
        for (size_t i = worker * half; i < n; i += 2 * half) {
            const size_t count = std::min(half, n - i);
            std::copy_n(data + i, count, near);
            cudaMemcpyAsync(far, near, 4 * count, cudaMemcpyDefault, cudaStreamPerThread);
            scale<<<count / 64 + 1, 64, 0, cudaStreamPerThread>>>(far, count);
            cudaMemcpyAsync(near, far, 4 * count, cudaMemcpyDefault, cudaStreamPerThread);
            cudaStreamSynchronize(cudaStreamPerThread);
            std::copy_n(near, count, data + i);
        }
    }
}
