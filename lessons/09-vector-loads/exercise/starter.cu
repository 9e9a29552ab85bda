// Turn stereo into mono. `stereo` holds n pairs of floats, left then right, and mono[i] is the
// mean of pair i. Both arrays are in the GPU's memory.
//
// Read `stereo` with float4 loads: each brings two pairs. Any n must work. So must arrays that
// start at an address where a float4 is not allowed, and there plain loads will do.

#include "common/check.cuh"

__global__ void to_mono(const float* stereo, float* mono, size_t n) {
    // YOUR CODE: two pairs at a time where that is allowed, then the rest one by one.

    // END OF YOUR CODE
}

void launch_to_mono(const float* stereo, float* mono, size_t n) {
    to_mono<<<n / 512 + 1, 256>>>(stereo, mono, n);
    CUDA_CHECK(cudaGetLastError());
}
