// Mistake: Spare threads return before they fill their shared slot or reach the barrier.
#include <cstdio>
constexpr int B = 128;

__global__ void total(const int* v, int* sum, int n) {
    __shared__ int part[B];
    int t = threadIdx.x, i = blockIdx.x * B + t;
    if (i >= n) return;  // mistake
    part[t] = v[i];
    __syncthreads();
    for (int half = B / 2; half > 0; half /= 2) {
        if (t < half) part[t] += part[t + half];  // <- error uninitialized-read barrier.cu:8: note: other threads of the block return here
        __syncthreads();
    }
    if (t == 0) atomicAdd(sum, part[0]);
}

int main() {
    const int n = 1000;
    int v[n], *dv, *ds, sum;
    for (int i = 0; i < n; i++) v[i] = i + 1;
    cudaMalloc(&dv, sizeof v); cudaMalloc(&ds, sizeof sum);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    cudaMemset(ds, 0, sizeof sum);
    total<<<(n + B - 1) / B, B>>>(dv, ds, n);
    cudaMemcpy(&sum, ds, sizeof sum, cudaMemcpyDeviceToHost);
    cudaFree(dv); cudaFree(ds);
    int bad = sum != n * (n + 1) / 2;
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
