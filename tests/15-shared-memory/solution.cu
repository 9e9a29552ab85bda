// Find the largest of n floats, and its place. If it comes several times, give the first place.
//
// One block of 256 threads does it all. Each thread has already found the best of its own share, so
// what is left is a tree. All three pointers are to the GPU's memory.

#include <cmath>

#include "common/check.cuh"

constexpr unsigned block_size = 256;

__global__ void largest(const float* x, float* value, unsigned* place, unsigned n) {
    const unsigned t = threadIdx.x;
    float best = -INFINITY;
    unsigned where = n;
    for (unsigned i = t; i < n; i += block_size) {
        if (x[i] > best) best = x[i], where = i;
    }
    // YOUR CODE: combine the threads' `best` and `where`, and store the winner.
    __shared__ float values[block_size];
    __shared__ unsigned places[block_size];
    values[t] = best;
    places[t] = where;
    for (unsigned half = block_size / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t >= half) continue;
        const bool earlier = places[t + half] < places[t];
        if (values[t + half] > values[t] || (values[t + half] == values[t] && earlier)) {
            values[t] = values[t + half];
            places[t] = places[t + half];
        }
    }
    if (t == 0) *value = values[0], *place = places[0];
    // END OF YOUR CODE
}

void launch_largest(const float* x, float* value, unsigned* place, unsigned n) {
    largest<<<1, block_size>>>(x, value, place, n);
    CUDA_CHECK(cudaGetLastError());
}
