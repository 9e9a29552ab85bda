// Let heat spread along a rod. One step replaces each temperature with the mean of itself and its
// two neighbours. diffuse() applies `steps` such steps to `rod`, which is in the host's memory.
//
// The GPU wins only if the data stays on it, so cross the link once in each direction, however
// many steps there are. A step cannot work in place: threads read each other's elements.

#include "common/check.cuh"

__global__ void spread(const float* in, float* out, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) out[i] = (in[i == 0 ? i : i - 1] + in[i] + in[i == n - 1 ? i : i + 1]) / 3;
}

void diffuse(float* rod, size_t n, int steps) {
    // YOUR CODE: allocate, copy in, launch `steps` times, copy out, free.

    // END OF YOUR CODE
}
