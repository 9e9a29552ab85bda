// Pins ordinary memory, asks for the GPU's name for it, and waits for a stream.
__global__ void flip(float* data, size_t n) {
    const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] = -data[i] + 1;
}

float* make_buffer(size_t n) {
    void* memory = malloc(4 * n);
    cudaHostRegister(memory, 4 * n, cudaHostRegisterMapped);
    return static_cast<float*>(memory);
}

void free_buffer(float* buffer) {
    cudaHostUnregister(buffer);
    free(buffer);
}

void invert(float* data, size_t n) {
    float* mapped = nullptr;
    cudaHostGetDevicePointer(&mapped, data, 0);
    flip<<<n / 64 + 1, 64, 0, cudaStreamPerThread>>>(mapped, n);
    cudaStreamSynchronize(cudaStreamPerThread);
}
