// Each block counts in shared memory first.
__global__ void count(const unsigned char* bytes, unsigned* counts, size_t n) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += 1024)
        atomicInc(&own[bytes[i]], ~0U);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

void launch_histogram(const unsigned char* bytes, unsigned* counts, size_t n) {
    cudaMemsetAsync(counts, 0, 1024);
    count<<<4, 256>>>(bytes, counts, n);
}
