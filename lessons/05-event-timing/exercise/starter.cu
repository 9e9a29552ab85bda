// Where does the time go? Copy x to d_x, call launch_square() on d_x and d_y, and copy d_y to y.
// Time the three stages with events, and store their milliseconds in ms[0], ms[1] and ms[2].
//
// x and y are in the host's memory. d_x and d_y are on the GPU. All four hold n floats.

#include "common/check.cuh"

__global__ void square(const float* x, float* y, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] * x[i];
}

void launch_square(const float* x, float* y, size_t n) {
    square<<<(n + 255) / 256, 256>>>(x, y, n);
    CUDA_CHECK(cudaGetLastError());
}

void time_stages(const float* x, float* y, float* d_x, float* d_y, size_t n, float ms[3]) {
    // YOUR CODE: copy in, launch and copy out, with events between them; then fill in `ms`.

    // END OF YOUR CODE
}
