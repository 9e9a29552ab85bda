// One start event and one stop event that is used again, on a stream, with subtraction.
__global__ void power(const float* x, float* y, size_t n) {
    const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = powf(x[i], 2);
}

void time_stages(const float* x, float* y, float* d_x, float* d_y, size_t n, float ms[3]) {
    cudaStream_t stream = nullptr;
    cudaEvent_t begin = nullptr, end = nullptr;
    cudaStreamCreate(&stream);
    cudaEventCreate(&begin);
    cudaEventCreate(&end);
    cudaEventRecord(begin, stream);
    float before = 0, so_far = 0;
    for (int stage = 0; stage < 3; stage++) {
        if (stage == 0) cudaMemcpyAsync(d_x, x, 4 * n, cudaMemcpyDefault, stream);
        if (stage == 1) power<<<n / 64 + 1, 64, 0, stream>>>(d_x, d_y, n);
        if (stage == 2) cudaMemcpyAsync(y, d_y, 4 * n, cudaMemcpyDefault, stream);
        cudaEventRecord(end, stream);
        cudaDeviceSynchronize();
        cudaEventElapsedTime(&so_far, begin, end);
        ms[stage] = so_far - before;
        before = so_far;
    }
    cudaEventDestroy(begin);
    cudaEventDestroy(end);
    cudaStreamDestroy(stream);
}
