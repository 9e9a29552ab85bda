// Mistake: The kernel adds into a fresh cudaMalloc buffer as if it started at zero.
#include <cstdio>
#include <vector>

__global__ void addInto(int* total, const int* part, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) total[i] += part[i];  // <- error uninitialized-read
}

int main() {
    const int n = 3000;
    const size_t bytes = sizeof(int) * n;
    std::vector<int> part(n, 4), total(n);
    int *d_part, *d_total;
    cudaMalloc(&d_part, bytes);
    cudaMalloc(&d_total, bytes);
    cudaMemcpy(d_part, part.data(), bytes, cudaMemcpyHostToDevice);
    for (int pass = 0; pass < 3; pass++)
        addInto<<<(n - 1) / 256 + 1, 256>>>(d_total, d_part, n);
    cudaMemcpy(total.data(), d_total, bytes, cudaMemcpyDeviceToHost);
    cudaFree(d_part);
    cudaFree(d_total);
    bool good = total == std::vector<int>(n, 12);
    std::printf("%s\n", good ? "ok" : "wrong");
    return good ? 0 : 1;
}
