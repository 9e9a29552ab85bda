// Mistake: The grid is rounded up to whole blocks but the kernel never checks i < n, so the spare threads go past the end.
#include <stdio.h>
#define N 1000

__global__ void add(int *a, int *b, int *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = a[i] + b[i];  // <- error out-of-bounds
}

int main() {
    int a[N], b[N], c[N] = {0};
    for (int i = 0; i < N; i++) { a[i] = i + 1; b[i] = 2 * i; }
    int *dev_a, *dev_b, *dev_c;
    cudaMalloc((void**)&dev_a, N * sizeof(int));
    cudaMalloc((void**)&dev_b, N * sizeof(int));
    cudaMalloc((void**)&dev_c, N * sizeof(int));
    cudaMemcpy(dev_a, a, N * sizeof(int), cudaMemcpyHostToDevice);
    cudaMemcpy(dev_b, b, N * sizeof(int), cudaMemcpyHostToDevice);
    add<<<(N + 255) / 256, 256>>>(dev_a, dev_b, dev_c);
    cudaMemcpy(c, dev_c, N * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(dev_a); cudaFree(dev_b); cudaFree(dev_c);
    for (int i = 0; i < N; i++)
        if (c[i] != a[i] + b[i]) { printf("wrong\n"); return 1; }
    printf("ok\n");
    return 0;
}
