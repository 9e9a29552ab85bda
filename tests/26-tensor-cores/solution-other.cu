// A layer of a neural network: out[row][col] = max(0, c[row][col] + bias[col]), where c is a times
// the transpose of b. Taking max(0, x) is the activation called ReLU.
//
// The multiplication is written for you. Add its epilogue, so that c never reaches global memory.
// The result is bf16, and wmma can store an accumulator only as floats. So go through `tile`, with
// a __syncwarp() before you read it. Keep your stores coalesced. All sides are multiples of 16.
//
// Matrices are row-major: a is M x K, b is N x K, and out is M x N.

#include <cuda_bf16.h>
#include <mma.h>

#include "common/check.cuh"

namespace wmma = nvcuda::wmma;
using bf16 = __nv_bfloat16;

// A block is one warp, and computes the 16 x 16 results from (row0, col0) on.
__global__ void linear(const bf16* a, const bf16* b, const float* bias, bf16* out, int N, int K) {
    const int row0 = 16 * blockIdx.y, col0 = 16 * blockIdx.x;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc;
    wmma::fill_fragment(acc, 0);
    for (int k = 0; k < K; k += 16) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, bf16, wmma::row_major> a_frag;
        wmma::fragment<wmma::matrix_b, 16, 16, 16, bf16, wmma::col_major> b_frag;
        wmma::load_matrix_sync(a_frag, a + size_t(row0) * K + k, K);
        wmma::load_matrix_sync(b_frag, b + size_t(col0) * K + k, K);
        wmma::mma_sync(acc, a_frag, b_frag, acc);
    }

    __shared__ __align__(32) float tile[16][16];
    // YOUR CODE: add the bias, take the ReLU, and store the results as bf16.
    for (int i = threadIdx.x; i < 256; i += 32) tile[i / 16][i % 16] = bias[col0 + i % 16];
    __syncthreads();
    decltype(acc) biases{};  // Two fragments of one type have their elements in the same places.
    wmma::load_matrix_sync(biases, tile[0], 16, wmma::mem_row_major);
    for (int i = 0; i < acc.num_elements; i++) acc.x[i] = fmaxf(acc.x[i] + biases.x[i], 0);
    __syncthreads();
    wmma::store_matrix_sync(tile[0], acc, 16, wmma::mem_row_major);
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += 32)
        out[size_t(row0 + i / 16) * N + col0 + i % 16] = bf16(tile[i / 16][i % 16]);
    // END OF YOUR CODE
}

// The arrays are in the GPU's memory.
void launch_linear(const bf16* a, const bf16* b, const float* bias, bf16* out, int M, int N,
                   int K) {
    linear<<<dim3(N / 16, M / 16), 32>>>(a, b, bias, out, N, K);
    CUDA_CHECK(cudaGetLastError());
}
