// Let heat spread along a rod. One step replaces each temperature with the mean of itself and its
// two neighbours. diffuse() applies `steps` such steps to `rod`, which is in the host's memory.
//
// The GPU wins only if the data stays on it, so cross the link once in each direction, however
// many steps there are. A step cannot work in place: threads read each other's elements.

#include "common/check.cuh"

__global__ void spread(const float* in, float* out, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) out[i] = (in[i == 0 ? i : i - 1] + in[i] + in[i == n - 1 ? i : i + 1]) / 3;
}

void diffuse(float* rod, size_t n, int steps) {
    // YOUR CODE: allocate, copy in, launch `steps` times, copy out, free.
    const size_t bytes = n * sizeof(float);
    float* arrays[2];
    for (float*& array : arrays) CUDA_CHECK(cudaMalloc(&array, bytes));
    CUDA_CHECK(cudaMemcpy(arrays[0], rod, bytes, cudaMemcpyHostToDevice));
    for (int k = 0; k < steps; k++) {
        spread<<<(n + 255) / 256, 256>>>(arrays[k % 2], arrays[(k + 1) % 2], n);
        CUDA_CHECK(cudaGetLastError());
    }
    CUDA_CHECK(cudaMemcpy(rod, arrays[steps % 2], bytes, cudaMemcpyDeviceToHost));
    for (float* array : arrays) CUDA_CHECK(cudaFree(array));
    // END OF YOUR CODE
}
