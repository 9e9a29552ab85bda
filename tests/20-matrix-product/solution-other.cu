// A block for each row, and atomics.
__global__ void dot(const float* matrix, const float* x, float* y, int columns) {
    float sum = 0;
    for (int k = threadIdx.x; k < columns; k += 64) sum += matrix[blockIdx.x * columns + k] * x[k];
    atomicAdd(&y[blockIdx.x], sum);
}

void launch_times_vector(const float* matrix, const float* x, float* y, int rows, int columns) {
    cudaMemset(y, 0, rows * sizeof(float));
    dot<<<rows, 64>>>(matrix, x, y, columns);
}
