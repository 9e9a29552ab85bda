// Mistake: Two extern __shared__ arrays start at the same address, so one overwrites the other.
#include <cstdio>

__global__ void gaps(int* v) {
    extern __shared__ int low[];
    extern __shared__ int high[];  // <- error shared-overlap the same address
    int t = threadIdx.x, other = blockDim.x - 1 - t;
    low[t] = v[t];
    high[t] = 3 * v[t];
    __syncthreads();
    v[t] = high[other] - low[other];
}

int main() {
    const int n = 128;
    int v[n], *d, bad = 0;
    for (int i = 0; i < n; i++) v[i] = i;
    cudaMalloc(&d, sizeof v);
    cudaMemcpy(d, v, sizeof v, cudaMemcpyHostToDevice);
    gaps<<<1, n, 2 * sizeof v>>>(d);
    cudaMemcpy(v, d, sizeof v, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int i = 0; i < n; i++) bad += v[i] != 2 * (n - 1 - i);
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
