// Fade a recording in: y[i] is x[i] * i / n. x and y are pinned host arrays of n floats, and
// `device` is room for n floats on the GPU.
//
// Cut the array into a few chunks, and use streams of your own so that one chunk's copies can
// overlap another's kernel. n may be as small as 1, and need not divide evenly. The caller reads y
// as soon as you return.

#include "common/check.cuh"

// Fades `count` elements in place. chunk[0] is element `first` of a recording of n.
__global__ void fade(float* chunk, size_t count, size_t first, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) chunk[i] *= float(first + i) / float(n);
}

void fade_in(const float* x, float* y, float* device, size_t n) {
    // YOUR CODE: make streams; queue each chunk's copy in, kernel and copy out; wait.

    // END OF YOUR CODE
}
