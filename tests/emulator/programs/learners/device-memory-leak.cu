// Mistake: The helper allocates two device buffers on every call but frees only one of them.
#include <iostream>
#include <vector>

template <class T> __global__ void addKernel(T* a, const T* b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] += b[i];
}

void gpuAdd(std::vector<int>& a, const std::vector<int>& b) {
    int n = (int)a.size();
    int *da, *db;
    cudaMalloc(&da, n * sizeof(int));
    cudaMalloc(&db, n * sizeof(int));  // <- warning leak
    cudaMemcpy(da, a.data(), n * sizeof(int), cudaMemcpyHostToDevice);
    cudaMemcpy(db, b.data(), n * sizeof(int), cudaMemcpyHostToDevice);
    addKernel<<<(n + 255) / 256, 256>>>(da, db, n);
    cudaMemcpy(a.data(), da, n * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(da);
}

int main() {
    std::vector<int> a(1000, 0), b(1000, 3);
    for (int call = 0; call < 5; ++call) gpuAdd(a, b);
    bool good = a == std::vector<int>(1000, 15);
    std::cout << (good ? "ok" : "wrong") << '\n';
    return good ? 0 : 1;
}
