// One allocation, and a copy within the GPU after each step.
__global__ void average(const float* old, float* next, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        next[i] = (old[max(i - 1, 0)] + old[min(i + 1, n - 1)] + old[i]) * (1.0f / 3);
}

void diffuse(float* rod, size_t n, int steps) {
    float* both = nullptr;
    cudaMalloc(&both, 8 * n);
    cudaMemcpy(both, rod, 4 * n, cudaMemcpyHostToDevice);
    while (steps-- > 0) {
        average<<<1, 128>>>(both, both + n, static_cast<int>(n));
        cudaMemcpy(both, both + n, 4 * n, cudaMemcpyDeviceToDevice);
    }
    cudaMemcpy(rod, both, 4 * n, cudaMemcpyDeviceToHost);
    cudaFree(both);
}
