// This kernel adds up each row of a matrix with 64 columns. It is right, but slow.
//
// Run `./course profile 19 --exercise` to find the line with a bank conflict, and cure it. Keep the
// loads from global memory coalesced.

#include "common/check.cuh"

constexpr int width = 64, rows_in_block = 64;

__global__ void row_sums(const float* matrix, float* sums, int rows) {
    __shared__ float tile[rows_in_block][width + 1];
    const int top = blockIdx.x * rows_in_block, t = threadIdx.x;
    for (int i = t; i < rows_in_block * width; i += rows_in_block) {
        tile[i / width][i % width] = top + i / width < rows ? matrix[top * width + i] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < width; k++) sum += tile[t][k];
    if (top + t < rows) sums[top + t] = sum;
}

// Both arrays are in the GPU's memory.
void launch_row_sums(const float* matrix, float* sums, int rows) {
    row_sums<<<(rows + rows_in_block - 1) / rows_in_block, rows_in_block>>>(matrix, sums, rows);
    CUDA_CHECK(cudaGetLastError());
}
