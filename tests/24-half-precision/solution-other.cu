// RMSNorm of each row: out[row][k] = x[row][k] / rms * gain[k]. There rms is the square root of
// epsilon plus the mean of the row's squares. It brings a row to a known size, and a language model
// does it twice in every layer.
//
// The arrays hold bf16. Do all arithmetic in floats, and round only the result.
//
// Matrices are row-major: x[row][k] means x[row * columns + k].

#include <cuda_bf16.h>

#include "common/check.cuh"

using bf16 = __nv_bfloat16;

constexpr int block_size = 256;

// Every thread of the block gets the sum of all their values. A kernel may call it once.
__device__ float block_sum(float value) {
    __shared__ float partials[block_size / 32];
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_xor_sync(0xffffffff, value, offset);
    if (threadIdx.x % 32 == 0) partials[threadIdx.x / 32] = value;
    __syncthreads();
    float sum = 0;
    for (const float partial : partials) sum += partial;
    return sum;
}

// Each row has a block.
__global__ void rmsnorm(const bf16* x, const bf16* gain, bf16* out, int columns, float epsilon) {
    x += size_t{blockIdx.x} * columns;
    out += size_t{blockIdx.x} * columns;
    // YOUR CODE: sum the squares, and then write the results.
    float mean = 0;
    for (int k = threadIdx.x; k < columns; k += blockDim.x) {
        mean = fmaf(__bfloat162float(x[k]), __bfloat162float(x[k]) / float(columns), mean);
    }
    const float rms = sqrtf(epsilon + block_sum(mean));
    for (int k = threadIdx.x; k < columns; k += blockDim.x) {
        out[k] = __float2bfloat16(__bfloat162float(x[k]) / rms * __bfloat162float(gain[k]));
    }
    // END OF YOUR CODE
}

// The arrays are in the GPU's memory. With extern "C", `./course chat --exercise` can find this.
extern "C" void launch_rmsnorm(const bf16* x, const bf16* gain, bf16* out, int rows, int columns,
                               float epsilon) {
    rmsnorm<<<rows, block_size>>>(x, gain, out, columns, epsilon);
    CUDA_CHECK(cudaGetLastError());
}
