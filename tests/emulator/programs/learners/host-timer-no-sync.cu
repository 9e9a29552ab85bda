// Mistake: The CPU clock is stopped straight after the launch, so it times the launch and not the kernel.
#include <chrono>
#include <iostream>
#include <vector>

__global__ void add(const float* a, float* b, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        b[i] += a[i];
}

int main() {
    const int n = 100'000;
    const auto bytes = n * sizeof(float);
    std::vector<float> a(n, 1.5f), b(n, 2.0f);
    float *da, *db;
    cudaMalloc(&da, bytes);
    cudaMalloc(&db, bytes);
    cudaMemcpy(da, a.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(db, b.data(), bytes, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    auto t0 = std::chrono::steady_clock::now();
    add<<<1, 32>>>(da, db, n);
    auto t1 = std::chrono::steady_clock::now();  // <- warning unsynchronized-timer
    std::cout << "GPU: " << std::chrono::duration<double, std::micro>(t1 - t0).count() << " us\n";
    cudaMemcpy(b.data(), db, bytes, cudaMemcpyDeviceToHost);
    cudaFree(da);
    cudaFree(db);
    bool good = b == std::vector<float>(n, 3.5f);
    std::cout << (good ? "ok" : "wrong") << std::endl;
    return good ? 0 : 1;
}
