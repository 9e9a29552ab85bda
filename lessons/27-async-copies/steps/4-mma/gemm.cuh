#pragma once

#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "common/check.cuh"
#include "common/matrices.cuh"
#include "mma.cuh"

namespace wmma = nvcuda::wmma;
using bf16 = __nv_bfloat16;

// A view of a row-major matrix in the GPU's memory.
template <class T>
struct Matrix {
    T* data;
    int rows, columns;

    __device__ bool contains(int row, int col) const { return row < rows && col < columns; }
    __device__ T& at(int row, int col) const { return data[size_t(row) * columns + col]; }

    // Stores two neighbours, from an even column. What lies outside is left out.
    __device__ void store2(int row, int col, T x, T y) const {
        if (!contains(row, col)) return;
        if (columns % 2 == 0) return void(reinterpret_cast<float2&>(at(row, col)) = {x, y});
        at(row, col) = x;
        if (col + 1 < columns) at(row, col + 1) = y;
    }
};

// Each is a piece of 16 x 16, spread over the registers of a warp.
using FragmentA = wmma::fragment<wmma::matrix_a, 16, 16, 16, bf16, wmma::row_major>;
using FragmentB = wmma::fragment<wmma::matrix_b, 16, 16, 16, bf16, wmma::col_major>;
using Accumulator = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

constexpr int BM = 128, BN = 128;  // A block's results.
constexpr int WM = 64, WN = 64;    // A warp's.
constexpr int block_size = 32 * (BM / WM) * (BN / WN);
constexpr int BK = 64;  // How far a block goes along k in one step.

template <int rows>
struct alignas(128) Tile {
    static constexpr int stride = BK + 8;  // From one row to the next, with 16 bytes of padding.
    bf16 values[rows * stride];

    __device__ bf16& at(int row, int col) { return values[row * stride + col]; }
};

// The block starts to fill a tile from (row0, k0) on, 8 elements a thread. Past the edges it stores
// zeros.
template <int rows>
__device__ void load_tile(Tile<rows>& tile, Matrix<bf16> matrix, int row0, int k0) {
    for (int pass = 0; pass < rows * BK / 8 / block_size; pass++) {
        const int i = 8 * (pass * block_size + threadIdx.x), row = i / BK, col = i % BK;
        uint4& to = reinterpret_cast<uint4&>(tile.at(row, col));
        if (matrix.contains(row0 + row, k0 + col)) {
            __pipeline_memcpy_async(&to, &matrix.at(row0 + row, k0 + col), sizeof to);
        } else {
            to = {};
        }
    }
}

// The tiles of one step.
struct Stage {
    Tile<BM> a;
    Tile<BN> b;
};
constexpr int stage_count = 2;

// c = a * transposed b.
__global__ void __launch_bounds__(block_size)
    gemm(Matrix<bf16> a, Matrix<bf16> b, Matrix<float> c) {
    extern __shared__ Stage stages[];

    const int block_row = blockIdx.y * BM, block_col = blockIdx.x * BN;
    const int warp_id = threadIdx.x / 32;
    const int warp_row = warp_id / (BN / WN) * WM, warp_col = warp_id % (BN / WN) * WN;

    constexpr int TM = WM / 16, TN = WN / 16;  // A warp's accumulators.
    Accumulator acc[TM * TN];
    for (Accumulator& one : acc) wmma::fill_fragment(one, 0);

    const int steps = (a.columns + BK - 1) / BK;
    const auto fetch = [&](int step) {
        if (step < steps) {
            load_tile(stages[step % stage_count].a, a, block_row, step * BK);
            load_tile(stages[step % stage_count].b, b, block_col, step * BK);
        }
        __pipeline_commit();  // Even with no copies, so that there is one group for each step.
    };
    for (int step = 0; step < stage_count - 1; step++) fetch(step);

    for (int step = 0; step < steps; step++) {
        __pipeline_wait_prior(stage_count - 2);  // This thread's copies for this step have arrived.
        __syncthreads();  // So have everyone's, and every warp has finished the step before.
        fetch(step + stage_count - 1);  // Into that step's stage.
        auto& [a_tile, b_tile] = stages[step % stage_count];

        for (int k = 0; k < BK; k += 16) {
            FragmentB b_frag[TN];
            for (int j = 0; j < TN; j++)
                wmma::load_matrix_sync(b_frag[j], &b_tile.at(warp_col + 16 * j, k), b_tile.stride);
            for (int i = 0; i < TM; i++) {
                FragmentA a_frag;
                wmma::load_matrix_sync(a_frag, &a_tile.at(warp_row + 16 * i, k), a_tile.stride);
                for (int j = 0; j < TN; j++)
                    wmma::mma_sync(acc[i * TN + j], a_frag, b_frag[j], acc[i * TN + j]);
            }
        }
    }

#pragma unroll
    for (int i = 0; i < TM * TN; i++) {
        const int row = block_row + warp_row + i / TN * 16,
                  col = block_col + warp_col + i % TN * 16;
        if (!c.contains(row, col)) continue;
        wmma::store_matrix_sync(&c.at(row, col), acc[i], c.columns, wmma::mem_row_major);
    }
}

// Each matrix starts where cudaMalloc put it.
inline void launch_gemm(Matrix<bf16> a, Matrix<bf16> b, Matrix<float> c) {
    for (const int side : {c.rows, c.columns, a.columns}) {
        require_multiple("a matrix's side", side, 16, "wmma moves whole fragments");
    }
    const dim3 grid((c.columns + BN - 1) / BN, (c.rows + BM - 1) / BM);
    constexpr int bytes = stage_count * sizeof(Stage);
    CUDA_CHECK(cudaFuncSetAttribute(gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    gemm<<<grid, block_size, bytes>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
