// Zero copy. Pinned memory never moves, so a kernel can even use it where it is, across the link,
// with no cudaMemcpy at all: just pass it the pointer.
//
// make_buffer() returns n floats of pinned memory, and free_buffer() releases them. invert() gets
// such a buffer and sets data[i] to 1 - data[i], with a kernel and without copies. Its caller
// reads the buffer as soon as it returns.

#include "common/check.cuh"

__global__ void invert_kernel(float* data, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) data[i] = 1 - data[i];
}

float* make_buffer(size_t n) {
    float* buffer = nullptr;
    // YOUR CODE: allocate it.

    // END OF YOUR CODE
    return buffer;
}

void free_buffer(float* buffer) {
    // YOUR CODE: release it.

    // END OF YOUR CODE
}

void invert(float* data, size_t n) {
    // YOUR CODE: run the kernel on `data` itself.

    // END OF YOUR CODE
}
