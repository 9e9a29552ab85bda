#pragma once

#include <cuda_bf16.h>

#include "common/check.cuh"
#include "common/matrices.cuh"
#include "common/mma.cuh"
#include "tma.cuh"
#include "wgmma_256.cuh"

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

constexpr int BM = 128, BN = 256;  // A block's results.
// Each consumer warp has 16 whole rows of them. The producer has one more warp.
constexpr int consumers = 32 * (BM / 16), block_size = consumers + 32;
constexpr int BK = 64;  // How far a block goes along k in one step.

template <int rows>
struct alignas(1024) Tile {
    bf16 values[rows][BK];

    // A swizzle: in row r, the pack of 8 elements that would be number p lies at p ^ (r % 8).
    __device__ bf16& at(int row, int col) { return values[row][col ^ (row % 8 * 8)]; }
};

// The tiles of one step.
struct Stage {
    Tile<BM> a;
    Tile<BN> b;
};
constexpr int stage_count = 4;

// Declared out here, so that any function can name them. Each block still has its own.
extern __shared__ Stage stages[];
__shared__ Barrier full[stage_count];   // One phase of each ends whenever its stage is filled.
__shared__ Barrier empty[stage_count];  // And of these, whenever every warpgroup has used it.

// Steps are counted on from one tile of c to the next. This tile's are `first` and those after it.
__device__ inline void produce(const CUtensorMap& a_map, const CUtensorMap& b_map, int block_row,
                               int block_col, int first, int steps) {
    for (int step = first; step < first + steps; step++) {
        const int stage = step % stage_count, k0 = (step - first) * BK;
        if (step >= stage_count) empty[stage].wait(step / stage_count - 1);
        full[stage].arrive_and_expect(sizeof(Stage));
        bulk_copy(&stages[stage].a, a_map, block_row, k0, full[stage]);
        bulk_copy(&stages[stage].b, b_map, block_col, k0, full[stage]);
    }
}

__device__ inline void consume(Matrix<float> c, int block_row, int block_col, int first,
                               int steps) {
    const int warp_row = threadIdx.x / 32 * 16;
    float acc[BN / 2] = {};
    fence_registers(acc);
    for (int step = first; step < first + steps; step++) {
        full[step % stage_count].wait(step / stage_count);
        auto& [a_tile, b_tile] = stages[step % stage_count];

        const int group_row = threadIdx.x / 128 * 64;
        wgmma_fence();
        for (int k = 0; k < BK; k += 16) wgmma(acc, &a_tile.at(group_row, k), &b_tile.at(0, k));
        wgmma_commit();
        wgmma_wait<1>();  // The batch of the step before is done, so its stage is free.
        if (step > first && threadIdx.x % 128 == 0) empty[(step - 1) % stage_count].arrive();
    }
    wgmma_wait<0>();
    fence_registers(acc);
    if (threadIdx.x % 128 == 0) empty[(first + steps - 1) % stage_count].arrive();

#pragma unroll
    for (int i = 0; i < BN / 2; i += 2) {
        c.store2(block_row + warp_row + acc_row(i), block_col + acc_col(i), acc[i], acc[i + 1]);
    }
}

// c = a * transposed b.
__global__ void __launch_bounds__(block_size)
    gemm(const __grid_constant__ CUtensorMap a_map, const __grid_constant__ CUtensorMap b_map,
         Matrix<float> c, int K) {
    if (threadIdx.x < stage_count) full[threadIdx.x].init(1);
    if (threadIdx.x < stage_count) empty[threadIdx.x].init(consumers / 128);
    __syncthreads();  // The barriers are ready.

    const int steps = (K + BK - 1) / BK;
    const int down = (c.rows + BM - 1) / BM, across = (c.columns + BN - 1) / BN;  // Tiles of c.
    for (int tile = blockIdx.x, first = 0; tile < down * across;
         tile += gridDim.x, first += steps) {
        const int block_row = tile / across * BM, block_col = tile % across * BN;
        if (threadIdx.x < consumers) consume(c, block_row, block_col, first, steps);
        if (threadIdx.x == consumers) produce(a_map, b_map, block_row, block_col, first, steps);
    }
}

// Each matrix starts where cudaMalloc put it.
inline void launch_gemm(Matrix<bf16> a, Matrix<bf16> b, Matrix<float> c) {
    require_multiple("K", a.columns, 8, "a copy moves 16 aligned bytes");
    int sm_count;
    CUDA_CHECK(cudaDeviceGetAttribute(&sm_count, cudaDevAttrMultiProcessorCount, 0));
    constexpr int bytes = stage_count * sizeof(Stage);
    CUDA_CHECK(cudaFuncSetAttribute(gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    const CUtensorMap a_map = tensor_map(a.data, a.rows, a.columns, BM);
    const CUtensorMap b_map = tensor_map(b.data, b.rows, b.columns, BN);
    gemm<<<sm_count, block_size, bytes>>>(a_map, b_map, c, a.columns);
    CUDA_CHECK(cudaGetLastError());
}
