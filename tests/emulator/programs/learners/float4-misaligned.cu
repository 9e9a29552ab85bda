// Mistake: The second vector starts an odd number of floats into a shared allocation, so it is not 16-byte aligned for float4.
#include <cstdio>
#include <vector>

__global__ void add4(float* a, const float* b, int quads) {
    int q = blockIdx.x * blockDim.x + threadIdx.x;
    if (q >= quads) return;
    float4 u = reinterpret_cast<float4*>(a)[q];
    float4 v = reinterpret_cast<const float4*>(b)[q];  // <- error misaligned
    reinterpret_cast<float4*>(a)[q] = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
}

int main() {
    const int n = 1024, gap = 1;
    std::vector<float> a(n, 1.0f), b(n, 8.0f);
    float* pool;
    cudaMalloc(&pool, (2 * n + gap) * sizeof(float));
    float* d_a = pool;
    float* d_b = pool + n + gap;
    cudaMemcpy(d_a, a.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    add4<<<2, 128>>>(d_a, d_b, n / 4);
    cudaMemcpy(a.data(), d_a, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(pool);
    bool good = a == std::vector<float>(n, 9.0f);
    puts(good ? "ok" : "wrong");
    return good ? 0 : 1;
}
