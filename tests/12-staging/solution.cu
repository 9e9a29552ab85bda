// Halve every element of an ordinary host array that may be far larger than the GPU's memory.
//
// You get two small buffers of `capacity` floats each: `pinned` on the host, and `device` on the
// GPU. Take the array through them a piece at a time. Every copy to or from the GPU must use
// `pinned`, and you may not allocate or pin anything more. One host thread is enough.

#include <algorithm>
#include <cstring>

#include "common/check.cuh"

__global__ void halve(float* data, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) data[i] /= 2;
}

void halve_staged(float* data, size_t n, float* pinned, float* device, size_t capacity) {
    // YOUR CODE: for each piece: data to pinned, to device, the kernel, and all the way back.
    for (size_t first = 0; first < n; first += capacity) {
        const size_t count = n - first < capacity ? n - first : capacity;
        const size_t bytes = count * sizeof(float);
        memcpy(pinned, data + first, bytes);
        CUDA_CHECK(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice));
        halve<<<(count + 255) / 256, 256>>>(device, count);
        CUDA_CHECK(cudaGetLastError());
        CUDA_CHECK(cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost));
        CUDA_CHECK(cudaDeviceSynchronize());
        memcpy(data + first, pinned, bytes);
    }
    // END OF YOUR CODE
}
