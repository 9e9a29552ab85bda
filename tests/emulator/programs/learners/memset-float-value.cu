// Mistake: cudaMemset is used to fill a float vector with 1.0f, but it sets every byte rather than every element.
#include <cuda_runtime.h>
#include <cstdio>
#include <vector>

__global__ void addHalf(float *v, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] += 0.5f;
}

int main() {
    const unsigned n = 777;
    std::vector<float> host(n, 1.0f);
    float *dev;
    cudaMalloc(&dev, n * sizeof *dev);
    cudaMemset(dev, 1.0f, n * sizeof *dev);  // <- warning memset-float
    addHalf<<<dim3((n + 63) / 64), dim3(64)>>>(dev, n);
    cudaMemcpy(host.data(), dev, n * sizeof *dev, cudaMemcpyDeviceToHost);
    cudaFree(dev);
    for (float f : host)
        if (f != 1.5f) { puts("wrong"); return 1; }
    puts("ok");
    return 0;
}
