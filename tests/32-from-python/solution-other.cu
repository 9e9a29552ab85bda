// Write the CUDA half of an operator of your own, SwiGLU: out[i] = silu(gate[i]) * up[i], where
// silu(x) is x / (1 + exp(-x)).
//
// A framework asks more of it than a lesson does. It must work in the stream that it is given, and
// neither wait nor allocate, since it may be captured in a graph. A tensor may be empty. It may be
// a view that starts at any float. And an error is returned: it must not end the program.

#include <cuda_runtime.h>

constexpr int block_size = 256;

__global__ void swiglu_kernel(const float* gate, const float* up, float* out, size_t n) {
    // YOUR CODE: the kernel.
    for (size_t i = blockIdx.x * block_size + threadIdx.x; i < n;
         i += size_t{gridDim.x} * block_size) {
        out[i] = 0.5F * gate[i] * (1 + tanhf(0.5F * gate[i])) * up[i];
    }
    // END OF YOUR CODE
}

// The arrays have n floats each, in the GPU's memory.
extern "C" cudaError_t swiglu(const float* gate, const float* up, float* out, size_t n,
                              cudaStream_t stream) {
    // YOUR CODE: its launch.
    swiglu_kernel<<<1024, block_size, 0, stream>>>(gate, up, out, n);
    // END OF YOUR CODE
    return cudaGetLastError();
}
