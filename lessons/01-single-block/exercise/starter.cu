// Reverse an array on the GPU: out[0] is the last element of `in`, out[1] the one before it, and
// so on. n is between 1 and 1,024, so one block with a thread for each element is enough.
//
// `in` and `out` are in the host's memory, which a kernel cannot reach. So reverse() must allocate
// on the GPU, copy in, launch the kernel, copy out, and free what it allocated.

#include "common/check.cuh"

__global__ void reverse_kernel(const float* in, float* out, size_t n) {
    // YOUR CODE: write this thread's element of `out`.

    // END OF YOUR CODE
}

void reverse(const float* in, float* out, size_t n) {
    // YOUR CODE: allocate, copy in, launch, copy out, free.

    // END OF YOUR CODE
}
