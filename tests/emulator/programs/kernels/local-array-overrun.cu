// Mistake: A loop runs one past the end of a thread's own array.
#include <cstdio>

__global__ void sums(const int* v, int* out, int last) {
    int window[4] = {};
    for (int k = 0; k <= last; k++) window[k] = v[threadIdx.x + k];  // <- error out-of-bounds its own
    out[threadIdx.x] = window[0] + window[1] + window[2] + window[3];
}

int main() {
    int v[256], r[32] = {}, *dv, *dr;
    for (int i = 0; i < 256; i++) v[i] = i;
    cudaMalloc(&dv, sizeof v); cudaMalloc(&dr, sizeof r);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    cudaMemset(dr, 0, sizeof r);
    sums<<<1, 32>>>(dv, dr, 4);
    cudaMemcpy(r, dr, sizeof r, cudaMemcpyDeviceToHost);
    cudaFree(dv); cudaFree(dr);
    int bad = r[1] != 10;
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
