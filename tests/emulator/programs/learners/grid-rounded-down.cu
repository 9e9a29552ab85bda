// Mistake: The block count comes from an integer division, which has already rounded down before ceil sees it, so the last elements get no thread.
#include <cuda.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__global__ void vecAddKernel(float *A, float *B, int n) {
    int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i < n) B[i] = A[i] + B[i];
}

int main(void) {
    int n = 1000, size = n * sizeof(float), errors = 0;
    float *A_h = (float *)malloc(size), *B_h = (float *)malloc(size);
    for (int i = 0; i < n; i++) { A_h[i] = i; B_h[i] = 1; }
    float *A_d, *B_d;
    cudaMalloc((void **)&A_d, size);
    cudaMalloc((void **)&B_d, size);
    cudaMemcpy(A_d, A_h, size, cudaMemcpyHostToDevice);
    cudaMemcpy(B_d, B_h, size, cudaMemcpyHostToDevice);
    vecAddKernel<<<ceil(n / 256), 256>>>(A_d, B_d, n);  // <- warning partial-write
    cudaMemcpy(B_h, B_d, size, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++) if (B_h[i] != i + 1) errors++;
    cudaFree(A_d); cudaFree(B_d);
    free(A_h); free(B_h);
    puts(errors ? "wrong" : "ok");
    return errors != 0;
}
