// A language model adds each layer's update to its residual, and then normalises that. Fuse the
// two: first residual[row][k] += update[row][k], and then out[row][k] = residual[row][k] / rms *
// gain[k]. There rms is the square root of epsilon plus the mean of the squares of the new row.
//
// Two kernels would read the new residual back, twice. Your budget is to read update, residual and
// gain once for each element, and to write residual and out once. A row has at most 4,096 elements.
// Every load counts, so here a thread past the row's end should skip its loads with an `if`.
//
// Matrices are row-major: out[row][k] means out[row * columns + k].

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

constexpr int per_thread = 4096 / block_size;  // The most elements of a row that a thread has.

// Each row has a block.
__global__ void add_rmsnorm(const bf16* update, bf16* residual, const bf16* gain, bf16* out,
                            int columns, float epsilon) {
    update += size_t{blockIdx.x} * columns;
    residual += size_t{blockIdx.x} * columns;
    out += size_t{blockIdx.x} * columns;
    // YOUR CODE: keep the new row on the chip while its squares are summed.

    // END OF YOUR CODE
}

// The arrays are in the GPU's memory. With extern "C", `./course chat --exercise` can find this.
extern "C" void launch_add_rmsnorm(const bf16* update, bf16* residual, const bf16* gain, bf16* out,
                                   int rows, int columns, float epsilon) {
    add_rmsnorm<<<rows, block_size>>>(update, residual, gain, out, columns, epsilon);
    CUDA_CHECK(cudaGetLastError());
}
