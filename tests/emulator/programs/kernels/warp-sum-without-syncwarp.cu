// Mistake: The last warp of a sum trusts volatile and lockstep, with no __syncwarp between steps.
#include <cstdio>
constexpr int B = 64;

__global__ void total(const int* v, int* sum) {
    __shared__ volatile int part[B];
    int t = threadIdx.x;
    part[t] = v[t];
    __syncthreads();
    if (t < 32) {
        for (int half = 32; half > 0; half /= 2) {
            part[t] = part[t] + part[t + half];  // <- error data-race __syncwarp !__syncthreads
        }
    }
    if (t == 0) *sum = part[0];
}

int main() {
    int v[B], *dv, *ds, sum;
    for (int i = 0; i < B; i++) v[i] = i + 1;
    cudaMalloc(&dv, sizeof v); cudaMalloc(&ds, sizeof sum);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    total<<<1, B>>>(dv, ds);
    cudaMemcpy(&sum, ds, sizeof sum, cudaMemcpyDeviceToHost);
    cudaFree(dv); cudaFree(ds);
    int bad = sum != B * (B + 1) / 2;
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
