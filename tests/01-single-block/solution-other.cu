// One array on the GPU, reversed in place by half as many threads.
#include <cstring>
#include <vector>

__global__ void swap_ends(float* data, int n) {
    const int left = threadIdx.x, right = n - 1 - left;
    if (left >= right) return;
    const float kept = data[left];
    data[left] = data[right];
    data[right] = kept;
}

void reverse(const float* in, float* out, size_t n) {
    std::vector<float> copy(in, in + n);
    float* data = nullptr;
    cudaMalloc(&data, 4 * n);
    cudaMemcpy(data, copy.data(), 4 * n, cudaMemcpyDefault);
    swap_ends<<<1, 512>>>(data, static_cast<int>(n));
    cudaDeviceSynchronize();
    cudaMemcpy(copy.data(), data, 4 * n, cudaMemcpyDefault);
    cudaFree(data);
    std::memcpy(out, copy.data(), 4 * n);
}
