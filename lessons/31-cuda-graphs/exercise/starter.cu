// A simulation of heat in a ring takes many small steps. In each, `conduct` works out the new
// temperatures from the old, and then `tick` advances the clock.
//
// Capture `steps` of them as one graph, and return it ready to launch. Capturing must run nothing.
// The caller launches the graph again and again. Each launch starts from x, and must leave its
// result in x, whether `steps` is even or odd. The array `spare` is yours to use.

#include <utility>

#include "common/check.cuh"

constexpr int block_size = 256;

// Each cell takes the mean of its neighbours, and some heat that depends on the time.
__global__ void conduct(const float* in, float* out, int n, const int* clock) {
    const int i = blockIdx.x * block_size + threadIdx.x;
    if (i < n) out[i] = (in[(i + n - 1) % n] + in[(i + 1) % n]) / 2 + float((i + *clock) % 5 - 2);
}

__global__ void tick(int* clock) { ++*clock; }

// x and spare have n floats. They and the clock are in the GPU's memory. `stream` is not the
// default.
cudaGraphExec_t capture_steps(float* x, float* spare, int* clock, int n, int steps,
                              cudaStream_t stream) {
    const int blocks = (n + block_size - 1) / block_size;
    cudaGraphExec_t ready = nullptr;
    // YOUR CODE: capture the loop, and make `ready` from the graph.

    // END OF YOUR CODE
    return ready;
}
