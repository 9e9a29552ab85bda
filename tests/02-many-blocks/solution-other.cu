// Two-dimensional blocks, a spare block, a helper, and a fused multiply-add.
__device__ size_t element() {
    return (size_t{blockIdx.x} * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__global__ void update(float* y, const float* x, float a, size_t n) {
    const size_t i = element();
    if (i >= n) return;
    y[i] = fmaf(a, x[i], y[i]);
}

void launch_saxpy(float a, const float* x, float* y, size_t n) {
    update<<<n / 100 + 2, dim3(20, 5)>>>(y, x, a, n);
    cudaDeviceSynchronize();
}
