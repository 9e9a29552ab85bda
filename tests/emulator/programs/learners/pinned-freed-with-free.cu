// Mistake: Memory from cudaMallocHost is released with free instead of cudaFreeHost.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

__global__ void addTwo(float *v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] += 2.0f;
}

int main() {
    int n = 10000, bad = 0;
    size_t nBytes = n * sizeof(float);
    float *h, *d;
    cudaMallocHost((void**)&h, nBytes);
    cudaMalloc((void**)&d, nBytes);
    for (int i = 0; i < n; i++) h[i] = i;
    cudaMemcpy(d, h, nBytes, cudaMemcpyHostToDevice);
    addTwo<<<(n + 1023) / 1024, 1024>>>(d, n);
    cudaMemcpy(h, d, nBytes, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++) if (h[i] != i + 2.0f) bad = 1;
    cudaFree(d);
    free(h);  // <- error bad-free
    printf("%s\n", bad ? "wrong" : "ok");
    return bad;
}
