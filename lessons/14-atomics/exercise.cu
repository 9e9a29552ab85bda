// A histogram: counts[v] is how many of the n bytes have the value v, for each v from 0 to 255.
//
// Both arrays are in the GPU's memory. `counts` arrives full of rubbish.

#include "common/check.cuh"

__global__ void histogram(const unsigned char* bytes, unsigned* counts, size_t n) {
    // YOUR CODE: count this thread's byte, or its share of them.

    // END OF YOUR CODE
}

void launch_histogram(const unsigned char* bytes, unsigned* counts, size_t n) {
    // YOUR CODE: start the counts at zero, and launch the kernel.

    // END OF YOUR CODE
}
