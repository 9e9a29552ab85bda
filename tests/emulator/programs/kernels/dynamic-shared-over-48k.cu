// Mistake: A launch asks for 64 KiB of shared memory without raising the kernel's 48 KiB limit.
#include <cstdio>

__global__ void mirror(int* v, int n) {
    extern __shared__ int copy[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) copy[i] = v[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) v[i] = copy[n - 1 - i];
}

int main() {
    const int n = 16384;
    static int v[n];
    int *d, bad = 0;
    for (int i = 0; i < n; i++) v[i] = i;
    cudaMalloc(&d, sizeof v);
    cudaMemcpy(d, v, sizeof v, cudaMemcpyHostToDevice);
    mirror<<<1, 256, sizeof v>>>(d, n);  // <- error bad-launch cudaFuncSetAttribute
    cudaMemcpy(v, d, sizeof v, cudaMemcpyDeviceToHost);
    cudaFree(d);
    for (int i = 0; i < n; i++) bad += v[i] != n - 1 - i;
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
