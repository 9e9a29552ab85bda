// Mistake: The program waits for the kernel but never copies the result back, so it checks the untouched host array.
#include <stdio.h>
#define SIZE 512

__global__ void add(int *a, int *b, int *c) {
    c[blockIdx.x] = a[blockIdx.x] + b[blockIdx.x];
}

int main(void) {
    static int a[SIZE], b[SIZE], c[SIZE];
    int *d_a, *d_b, *d_c;
    size_t bytes = SIZE * sizeof(int);
    for (int i = 0; i < SIZE; i++) { a[i] = i; b[i] = SIZE - i; }
    cudaMalloc((void **) &d_a, bytes);
    cudaMalloc((void **) &d_b, bytes);
    cudaMalloc((void **) &d_c, bytes);
    cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);
    add<<<SIZE, 1>>>(d_a, d_b, d_c);  // <- warning unused-result
    cudaDeviceSynchronize();
    int good = 1;
    for (int i = 0; i < SIZE; i++) if (c[i] != SIZE) good = 0;
    cudaFree(d_a); cudaFree(d_b); cudaFree(d_c);
    printf(good ? "ok\n" : "wrong\n");
    return !good;
}
