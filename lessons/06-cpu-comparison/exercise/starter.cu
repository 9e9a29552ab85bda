// Hold a fair race. Both sides start from x, in the host's memory, and must leave curve(x[i]) for
// every i in the host's memory: the CPU in on_cpu, and the GPU in on_gpu.
//
// Run each side once, time it with the host's clock, and store the milliseconds in *cpu_ms and
// *gpu_ms. Charge the GPU for all that it needs to get there. d_x and d_y are its arrays.

#include <ctime>

#include "common/check.cuh"

// __host__ __device__ compiles a function for both the CPU and the GPU.
__host__ __device__ float curve(float x) { return (3 * x + 2) * x + 1; }

__global__ void apply_curve(const float* x, float* y, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) y[i] = curve(x[i]);
}

// The host's clock, in milliseconds.
double now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

void race(const float* x, float* on_cpu, float* on_gpu, float* d_x, float* d_y, size_t n,
          double* cpu_ms, double* gpu_ms) {
    // YOUR CODE: run and time the CPU's side, then the GPU's.

    // END OF YOUR CODE
}
