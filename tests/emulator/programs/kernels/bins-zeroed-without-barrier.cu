// Mistake: Threads count into shared bins that others may not have zeroed yet.
#include <cstdio>

__global__ void count(const int* v, int* bins) {
    __shared__ int mine[256];
    int t = threadIdx.x;
    mine[t] = 0;  // <- error data-race __syncthreads !atomicAdd
    atomicAdd(&mine[255 - v[t]], 1);
    __syncthreads();
    bins[t] = mine[t];
}

int main() {
    int v[256], r[256] = {}, *dv, *dr;
    for (int i = 0; i < 256; i++) v[i] = i;
    cudaMalloc(&dv, sizeof v); cudaMalloc(&dr, sizeof r);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    cudaMemset(dr, 0, sizeof r);
    count<<<1, 256>>>(dv, dr);
    cudaMemcpy(r, dr, sizeof r, cudaMemcpyDeviceToHost);
    cudaFree(dv); cudaFree(dr);
    int bad = r[0] != 1 || r[255] != 1;
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
