// Each block takes a tile at a time, counting down.
__global__ void strided_copy(const float* __restrict__ in, float* __restrict__ out, size_t n,
                             size_t step) {
    size_t tile = blockIdx.x;
    while (tile * blockDim.x + threadIdx.x < n) {
        const size_t i = n - 1 - (tile * blockDim.x + threadIdx.x);
        out[i] = *(in + step * i);
        tile += gridDim.x;
    }
}
