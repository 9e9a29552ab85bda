// Mistake: The CPU reads the pinned result buffer before the asynchronous copy into it has finished.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void addFive(float *v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] += 5.0f;
}

int main() {
    const int n = 100000;
    const size_t bytes = n * sizeof(float);
    float *h_in, *h_out, *d;
    cudaHostAlloc((void**)&h_in, bytes, cudaHostAllocDefault);
    cudaHostAlloc((void**)&h_out, bytes, cudaHostAllocDefault);
    cudaMalloc((void**)&d, bytes);
    for (int i = 0; i < n; i++) { h_in[i] = i; h_out[i] = 0; }
    cudaStream_t s;
    cudaStreamCreate(&s);
    cudaMemcpyAsync(d, h_in, bytes, cudaMemcpyHostToDevice, s);
    addFive<<<(n + 255) / 256, 256, 0, s>>>(d, n);
    cudaMemcpyAsync(h_out, d, bytes, cudaMemcpyDeviceToHost, s);
    int bad = 0;
    for (int i = n - 1; i >= 0; i--) if (h_out[i] != i + 5.0f) bad = 1;  // <- error missing-sync
    cudaStreamDestroy(s);
    cudaFree(d);
    cudaFreeHost(h_in);
    cudaFreeHost(h_out);
    puts(bad ? "wrong" : "ok");
    return bad;
}
