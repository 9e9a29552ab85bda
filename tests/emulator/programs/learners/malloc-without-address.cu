// Mistake: cudaMalloc is given the pointer instead of its address, and the cast hides it, so the pointer stays null.
#include <cuda.h>
#include <stdio.h>

#define BLOCKS 4
#define THREADS 32
#define TOTAL (BLOCKS * THREADS)

__global__ void addIndex(int *numbers) {
    int where = blockIdx.x * THREADS + threadIdx.x;
    numbers[where] += where;
}

int main() {
    int numbers[TOTAL];
    for (int i = 0; i < TOTAL; i++) numbers[i] = 9;
    int *gpuNumbers = NULL;
    cudaMalloc((void**)gpuNumbers, TOTAL * sizeof(int));  // <- error bad-argument
    cudaMemcpy(gpuNumbers, numbers, TOTAL * sizeof(int), cudaMemcpyHostToDevice);
    addIndex<<<BLOCKS, THREADS>>>(gpuNumbers);
    cudaMemcpy(numbers, gpuNumbers, TOTAL * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(gpuNumbers);
    for (int i = 0; i < TOTAL; i++)
        if (numbers[i] != 9 + i) { printf("wrong\n"); return 1; }
    printf("ok\n");
    return 0;
}
