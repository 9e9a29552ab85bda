// Mistake: The input buffer is freed after the first launch although the second launch still reads it.
#include <stdio.h>

__global__ void add(float *acc, const float *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) acc[i] += in[i];  // <- error use-after-free
}

int main() {
    const int n = 2000;
    static float in[n], acc[n];
    for (int i = 0; i < n; i++) { in[i] = i; acc[i] = 1; }
    float *d_in, *d_acc;
    cudaMalloc(&d_in, sizeof(in));
    cudaMalloc(&d_acc, sizeof(acc));
    cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
    cudaMemcpy(d_acc, acc, sizeof(acc), cudaMemcpyHostToDevice);
    add<<<8, 256>>>(d_acc, d_in, n);
    cudaDeviceSynchronize();
    cudaFree(d_in);
    add<<<8, 256>>>(d_acc, d_in, n);
    cudaMemcpy(acc, d_acc, sizeof(acc), cudaMemcpyDeviceToHost);
    cudaFree(d_acc);
    int bad = 0;
    for (int i = 0; i < n; i++) if (acc[i] != 1 + 2 * i) bad = 1;
    printf(bad ? "wrong\n" : "ok\n");
    return bad;
}
