// Mistake: A block of 48 leaves half a warp, whose full-mask shuffle reads lanes that do not exist.
#include <cstdio>

__global__ void smallest(const int* v, int* result, int n) {
    int t = threadIdx.x, x = t < n ? v[t] : 0x7fffffff;
    for (int step = 16; step > 0; step /= 2)
        x = min(x, __shfl_down_sync(0xffffffffu, x, step));  // <- error bad-shuffle lane 16
    if (t % 32 == 0) atomicMin(result, x);
}

int main() {
    const int n = 48;
    int v[n], *dv, *dr, result = 1000;
    for (int i = 0; i < n; i++) v[i] = 100 - i;
    cudaMalloc(&dv, sizeof v); cudaMalloc(&dr, sizeof result);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    cudaMemcpy(dr, &result, sizeof result, cudaMemcpyHostToDevice);
    smallest<<<1, n>>>(dv, dr, n);
    cudaMemcpy(&result, dr, sizeof result, cudaMemcpyDeviceToHost);
    cudaFree(dv); cudaFree(dr);
    int bad = result != 53;
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
