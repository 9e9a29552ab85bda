// Mistake: One input is uploaded in a second stream, and nothing makes the kernel in the first stream wait for it.
#include <cuda_runtime.h>
#include <stdio.h>

__global__ void add(float *x, const float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += y[i];
}

int main() {
    const int n = 100000;
    const size_t bytes = n * sizeof(float);
    float *hx, *hy, *dx, *dy;
    cudaMallocHost(&hx, bytes); cudaMallocHost(&hy, bytes);
    cudaMalloc(&dx, bytes); cudaMalloc(&dy, bytes);
    for (int i = 0; i < n; i++) { hx[i] = i; hy[i] = 6; }
    cudaStream_t streams[2];
    for (int k = 0; k < 2; k++) cudaStreamCreate(&streams[k]);
    cudaMemcpyAsync(dx, hx, bytes, cudaMemcpyHostToDevice, streams[0]);
    cudaMemcpyAsync(dy, hy, bytes, cudaMemcpyHostToDevice, streams[1]);
    add<<<(n + 255) / 256, 256,  // <- error missing-sync
          0, streams[0]>>>(dx, dy, n);
    cudaMemcpyAsync(hx, dx, bytes, cudaMemcpyDeviceToHost, streams[0]);
    cudaDeviceSynchronize();
    int bad = 0;
    for (int i = 0; i < n; i++) if (hx[i] != i + 6) bad = 1;
    for (int k = 0; k < 2; k++) cudaStreamDestroy(streams[k]);
    cudaFree(dx); cudaFree(dy);
    cudaFreeHost(hx); cudaFreeHost(hy);
    printf("%s\n", bad ? "wrong" : "ok");
    return bad;
}
