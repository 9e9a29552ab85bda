// The GPU goes first, in place, and three readings of OpenMP's clock serve both sides.
#include <omp.h>

__global__ void evaluate(float* data, size_t n) {
    for (size_t i = blockIdx.x * 32 + threadIdx.x; i < n; i += 4 * 32)
        data[i] = fmaf(3 * data[i], data[i], fmaf(2, data[i], 1));
}

void race(const float* x, float* on_cpu, float* on_gpu, float* d_x, float*, size_t n,
          double* cpu_ms, double* gpu_ms) {
    const double first = omp_get_wtime();
    cudaMemcpyAsync(d_x, x, 4 * n, cudaMemcpyHostToDevice);
    evaluate<<<4, 32>>>(d_x, n);
    cudaMemcpyAsync(on_gpu, d_x, 4 * n, cudaMemcpyDeviceToHost);
    cudaDeviceSynchronize();
    const double second = omp_get_wtime();
#pragma omp parallel for
    for (size_t i = 0; i < n; i++) on_cpu[i] = 3.0 * x[i] * x[i] + 2.0 * x[i] + 1;
    *cpu_ms = 1000 * (omp_get_wtime() - second);
    *gpu_ms = 1000 * (second - first);
}
