// Set y[i] to the square of x[i] for every i below n. Both arrays are on the GPU.
#include "common/check.cuh"

void launch_squares(const float* x, float* y, size_t n) {
    // YOUR CODE: write a kernel above, and launch it here.
}
