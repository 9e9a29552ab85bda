#pragma once

#include <cuda_bf16.h>
#include <cuda_pipeline.h>

#include "barrier.cuh"
#include "common/check.cuh"
#include "common/matrices.cuh"
#include "mma.cuh"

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

constexpr int BM = 128, BN = 128;  // A block's results.
constexpr int WM = 64, WN = 64;    // A warp's.
constexpr int block_size = 32 * (BM / WM) * (BN / WN);
constexpr int BK = 64;  // How far a block goes along k in one step.

template <int rows>
struct alignas(128) Tile {
    bf16 values[rows][BK];

    // A swizzle: in row r, the pack of 8 elements that would be number p lies at p ^ (r % 8).
    __device__ bf16& at(int row, int col) { return values[row][col ^ (row % 8 * 8)]; }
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
constexpr int stage_count = 3;

// Declared out here, so that any function can name them. Each block still has its own.
extern __shared__ Stage stages[];
__shared__ Barrier full[stage_count];  // One phase of each ends whenever its stage is filled.

// c = a * transposed b.
__global__ void __launch_bounds__(block_size)
    gemm(Matrix<bf16> a, Matrix<bf16> b, Matrix<float> c) {
    if (threadIdx.x < stage_count) full[threadIdx.x].init(block_size);
    __syncthreads();  // The barriers are ready.

    const int block_row = blockIdx.y * BM, block_col = blockIdx.x * BN;
    const int warp_id = threadIdx.x / 32;
    const int warp_row = warp_id / (BN / WN) * WM, warp_col = warp_id % (BN / WN) * WN;

    constexpr int TM = WM / 16, TN = WN / 16;  // A warp's pieces of 16 x 16.
    float acc[TM][8 * TN] = {};

    const int steps = (a.columns + BK - 1) / BK;
    const auto fetch = [&](int step) {
        if (step < steps) {
            load_tile(stages[step % stage_count].a, a, block_row, step * BK);
            load_tile(stages[step % stage_count].b, b, block_col, step * BK);
            full[step % stage_count].arrive_after_copies();
        }
    };
    for (int step = 0; step < stage_count - 1; step++) fetch(step);

    for (int step = 0; step < steps; step++) {
        full[step % stage_count].wait(step / stage_count);
        __syncthreads();                // Every warp has finished the step before.
        fetch(step + stage_count - 1);  // Into that step's stage.
        auto& [a_tile, b_tile] = stages[step % stage_count];

        for (int k = 0; k < BK; k += 16) {
            Fragment b_frag[TN];
            for (int j = 0; j < TN; j++) b_frag[j] = load_b(b_tile, warp_col + 16 * j, k);
            for (int i = 0; i < TM; i++) {
                const Fragment a_frag = load_a(a_tile, warp_row + 16 * i, k);
                for (int j = 0; j < TN; j++) mma(&acc[i][8 * j], a_frag, b_frag[j]);
            }
        }
    }

#pragma unroll
    for (int i = 0; i < TM; i++) {
#pragma unroll
        for (int j = 0; j < 8 * TN; j += 2) {
            const int row = block_row + warp_row + 16 * i + acc_row(j);
            c.store2(row, block_col + warp_col + acc_col(j), acc[i][j], acc[i][j + 1]);
        }
    }
}

// Each matrix starts where cudaMalloc put it.
inline void launch_gemm(Matrix<bf16> a, Matrix<bf16> b, Matrix<float> c) {
    require_multiple("K", a.columns, 8, "a copy moves 16 aligned bytes");
    const dim3 grid((c.columns + BN - 1) / BN, (c.rows + BM - 1) / BM);
    constexpr int bytes = stage_count * sizeof(Stage);
    CUDA_CHECK(cudaFuncSetAttribute(gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    gemm<<<grid, block_size, bytes>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
