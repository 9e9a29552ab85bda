// Mistake: The CPU fills the input by writing straight through a pointer that came from cudaMalloc.
#include <cuda_runtime.h>
#include <stdio.h>

__global__ void plusTen(float *v, int n) {
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    if (i < n) v[i] += 10.f;
}

int main() {
    const int n = 256;
    float h_v[n] = {0};
    float *d_v = NULL;
    cudaMalloc((void**)&d_v, n * sizeof(float));
    for (int i = 0; i < n; i++)
        d_v[i] = (float)i;  // <- error device-pointer-on-host
    plusTen<<<2, 128>>>(d_v, n);
    cudaMemcpy(h_v, d_v, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_v);
    for (int i = 0; i < n; i++)
        if (h_v[i] != i + 10.f) { printf("wrong\n"); return 1; }
    printf("ok\n");
    return 0;
}
