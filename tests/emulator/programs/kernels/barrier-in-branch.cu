// Mistake: The barrier is inside a branch that only some threads take.
#include <cstdio>

__global__ void total(const int* v, int* sum) {
    __shared__ int part[256];
    int t = threadIdx.x;
    part[t] = v[t];
    __syncthreads();
    for (int half = 128; half > 0; half /= 2) {
        if (t < half) { part[t] += part[t + half]; __syncthreads(); }  // <- warning bad-barrier move it out
    }
    if (t == 0) *sum = part[0];
}

int main() {
    int v[256], r[1] = {}, *dv, *dr;
    for (int i = 0; i < 256; i++) v[i] = i;
    cudaMalloc(&dv, sizeof v); cudaMalloc(&dr, sizeof r);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    cudaMemset(dr, 0, sizeof r);
    total<<<1, 256>>>(dv, dr);
    cudaMemcpy(r, dr, sizeof r, cudaMemcpyDeviceToHost);
    cudaFree(dv); cudaFree(dr);
    int bad = r[0] != 255 * 128;
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
