// A chain of events behind one wait. Two warm-ups are timed too, and then dropped.
#include <algorithm>
#include <vector>

__global__ void squash(const float* x, float* y, size_t n) {
    for (size_t i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] / (fabsf(x[i]) + 1);
}

float median_ms(const float* x, float* y, size_t n, int samples) {
    std::vector<cudaEvent_t> chain(samples + 3);
    for (cudaEvent_t& event : chain) {
        cudaEventCreate(&event);
        if (&event != chain.data()) squash<<<1, 128>>>(x, y, n);
        cudaEventRecord(event);
    }
    cudaDeviceSynchronize();
    std::vector<float> all(samples + 2);
    for (size_t k = 0; k < all.size(); k++) cudaEventElapsedTime(&all[k], chain[k], chain[k + 1]);
    for (cudaEvent_t event : chain) cudaEventDestroy(event);
    std::nth_element(all.begin() + 2, all.begin() + 2 + samples / 2, all.end());
    return all[2 + samples / 2];
}
