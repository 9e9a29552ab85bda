// Kernels with instructions of every family. The host ignores their results.
#include <cuda_fp16.h>

__constant__ float table[8] = {1, 2, 3};
__device__ int counter;
__device__ __noinline__ int depth(int n) { return n < 2 ? n : depth(n - 1) + depth(n - 2); }
__device__ int twice(int n) { return 2 * n; }
__device__ int (*chosen)(int) = twice;

struct Arrays {
    float4* quads;
    long long* wide;
    char* bytes;
};

__global__ void mixture(Arrays arrays, int n) {
    __shared__ float tile[64];
    extern __shared__ int more[];
    const int t = threadIdx.x;
    float own[8];
    for (int k = 0; k < 8; k++) own[k] = table[(t + k) % 8] / (k + 1);
    tile[t] = own[t * n % 8] + __half2float(half(sinf(t)));
    more[t] = __popc(t) + __byte_perm(t, n, 0x1230) + __funnelshift_l(t, n, 3) + t / n;
    const int votes = __syncthreads_count(t % 3);
    float x = __shfl_down_sync(~0u, tile[63 - t], 1) + __ballot_sync(~0u, t & 1);
    if (t < 48) x += __match_any_sync(__activemask(), t % 4) + depth(t % 5) + chosen(more[63 - t]);
    arrays.quads[blockIdx.x * 64 + t] = {x, fminf(x, 2), __fmul_rz(x, x), float(double(x) / votes)};
    arrays.bytes[blockIdx.x * 64 + t] = char(__umul64hi(t, n) + clock64() % 2);
    atomicAdd((unsigned long long*)arrays.wide, (long long)x % 7);
    atomicCAS(&counter, t, n);
    if (t == 1) printf("%d %s %f\n", t, "text", x), free(malloc(8));
}

int main() {
    Arrays arrays;
    cudaMalloc(&arrays.quads, 128 * 16), cudaMalloc(&arrays.wide, 8), cudaMalloc(&arrays.bytes, 128);
    cudaMemset(arrays.wide, 0, 8);
    mixture<<<2, 64, 256>>>(arrays, 3);
    cudaDeviceReset();
    puts("ok");
}
