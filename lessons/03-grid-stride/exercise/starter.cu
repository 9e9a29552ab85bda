// A strided copy: out[i] is in[i * step] for every i below n. With a step of 3, that picks the red
// values out of an image that is stored as red, green, blue, red, green, blue...
//
// You write only the kernel. The checker launches it with one-dimensional shapes of its own, from
// a single thread to more threads than elements, and it must be right for all of them.

#include "common/check.cuh"

__global__ void strided_copy(const float* in, float* out, size_t n, size_t step) {
    // YOUR CODE: copy this thread's share of the n elements.

    // END OF YOUR CODE
}
