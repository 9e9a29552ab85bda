// Mistake: The grid-stride loop steps by one block instead of the whole grid, so several blocks add to the same elements.
#include <cstdio>
#include <vector>

template <typename T>
__global__ void axpy(T alpha, const T* x, T* y, size_t n) {
    size_t first = blockIdx.x * blockDim.x + threadIdx.x;
    size_t stride = blockDim.x;
    for (size_t i = first; i < n; i += stride) y[i] += alpha * x[i];  // <- error data-race
}

int main() {
    const size_t n = 20000, bytes = n * sizeof(float);
    std::vector<float> x(n, 1.0f), y(n, 10.0f);
    float *dx, *dy;
    cudaMalloc(&dx, bytes);
    cudaMalloc(&dy, bytes);
    cudaMemcpy(dx, &x[0], bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(dy, &y[0], bytes, cudaMemcpyHostToDevice);
    axpy<float><<<8, 128>>>(2.0f, dx, dy, n);
    cudaMemcpy(&y[0], dy, bytes, cudaMemcpyDeviceToHost);
    cudaFree(dx);
    cudaFree(dy);
    size_t bad = 0;
    for (auto v : y) bad += (v != 12.0f);
    printf(bad ? "wrong\n" : "ok\n");
    return bad ? 1 : 0;
}
