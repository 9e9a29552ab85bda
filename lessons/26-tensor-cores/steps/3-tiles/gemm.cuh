#pragma once

#include <cuda_bf16.h>
#include <mma.h>

#include "common/check.cuh"
#include "common/matrices.cuh"

namespace wmma = nvcuda::wmma;
using bf16 = __nv_bfloat16;

// A view of a row-major matrix in the GPU's memory.
template <class T>
struct Matrix {
    T* data;
    int rows, columns;

    __device__ bool contains(int row, int col) const { return row < rows && col < columns; }
    __device__ T& at(int row, int col) const { return data[size_t(row) * columns + col]; }
};

// Each is a piece of 16 x 16, spread over the registers of a warp.
using FragmentA = wmma::fragment<wmma::matrix_a, 16, 16, 16, bf16, wmma::row_major>;
using FragmentB = wmma::fragment<wmma::matrix_b, 16, 16, 16, bf16, wmma::col_major>;
using Accumulator = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

constexpr int BM = 64, BN = 64;  // A block's results.
constexpr int WM = 16, WN = 16;  // A warp's.
constexpr int block_size = 32 * (BM / WM) * (BN / WN);
constexpr int BK = 64;  // How far a block goes along k in one step.

template <int rows>
struct alignas(128) Tile {
    static constexpr int stride = BK;  // From one row to the next.
    bf16 values[rows * stride];

    __device__ bf16& at(int row, int col) { return values[row * stride + col]; }
};

// The block fills a tile from (row0, k0) on, 8 elements a thread. Past the edges it stores zeros.
template <int rows>
__device__ void load_tile(Tile<rows>& tile, Matrix<bf16> matrix, int row0, int k0) {
    for (int pass = 0; pass < rows * BK / 8 / block_size; pass++) {
        const int i = 8 * (pass * block_size + threadIdx.x), row = i / BK, col = i % BK;
        const bool is_inside = matrix.contains(row0 + row, k0 + col);
        // With no `if` round them, all of a thread's loads are on their way at once.
        const uint4 pack = (uint4&)(is_inside ? matrix.at(row0 + row, k0 + col) : matrix.at(0, 0));
        (uint4&)tile.at(row, col) = is_inside ? pack : uint4{};
    }
}

// c = a * transposed b.
__global__ void __launch_bounds__(block_size)
    gemm(Matrix<bf16> a, Matrix<bf16> b, Matrix<float> c) {
    __shared__ Tile<BM> a_tile;
    __shared__ Tile<BN> b_tile;

    const int block_row = blockIdx.y * BM, block_col = blockIdx.x * BN;
    const int warp_id = threadIdx.x / 32;
    const int warp_row = warp_id / (BN / WN) * WM, warp_col = warp_id % (BN / WN) * WN;

    Accumulator acc;
    wmma::fill_fragment(acc, 0);

    for (int k0 = 0; k0 < a.columns; k0 += BK) {
        load_tile(a_tile, a, block_row, k0);
        load_tile(b_tile, b, block_col, k0);
        __syncthreads();  // The tiles are full.

        for (int k = 0; k < BK; k += 16) {
            FragmentA a_frag;
            FragmentB b_frag;
            wmma::load_matrix_sync(a_frag, &a_tile.at(warp_row, k), a_tile.stride);
            wmma::load_matrix_sync(b_frag, &b_tile.at(warp_col, k), b_tile.stride);
            wmma::mma_sync(acc, a_frag, b_frag, acc);
        }
        __syncthreads();  // Every warp has read them.
    }

    const int row = block_row + warp_row, col = block_col + warp_col;
    if (!c.contains(row, col)) return;
    wmma::store_matrix_sync(&c.at(row, col), acc, c.columns, wmma::mem_row_major);
}

// Each matrix starts where cudaMalloc put it.
inline void launch_gemm(Matrix<bf16> a, Matrix<bf16> b, Matrix<float> c) {
    for (const int side : {c.rows, c.columns, a.columns}) {
        require_multiple("a matrix's side", side, 16, "wmma moves whole fragments");
    }
    const dim3 grid((c.columns + BN - 1) / BN, (c.rows + BM - 1) / BM);
    gemm<<<grid, block_size>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
