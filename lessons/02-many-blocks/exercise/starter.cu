// SAXPY, "single-precision a times x plus y": set y[i] to a * x[i] + y[i] for every i below n.
//
// x and y are already in the GPU's memory. n may be anything from 1 to millions, and need not be a
// multiple of your block size. Use as many blocks as it takes.

#include "common/check.cuh"

__global__ void saxpy(float a, const float* x, float* y, size_t n) {
    // YOUR CODE: find this thread's element and, if there is one, update it.

    // END OF YOUR CODE
}

void launch_saxpy(float a, const float* x, float* y, size_t n) {
    // YOUR CODE: choose a block size, count the blocks, and launch.

    // END OF YOUR CODE
}
