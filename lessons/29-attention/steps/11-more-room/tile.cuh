#pragma once

#include <cuda_bf16.h>
#include <cuda_pipeline.h>

using bf16 = __nv_bfloat16;

constexpr int D = 64;    // The length of a query, a key or a value.
constexpr int BM = 128;  // A block's queries, 16 for each warp.
constexpr int BN = 64;   // The keys that it takes in one step.
constexpr int block_size = 32 * BM / 16;

// Lesson 27's tile, with its swizzle.
template <int rows>
struct alignas(1024) Tile {
    bf16 values[rows][D];

    __device__ bf16& at(int row, int col) { return values[row][col ^ (row % 8 * 8)]; }
};

// A row of one of this block's matrices. blockIdx.x is its head.
template <class T>
__device__ T* row_in(T* matrix, int row, int length) {
    return matrix + (size_t{blockIdx.x} * length + row) * D;
}

// The block starts to fill a tile from row0 on. Past the last row, it repeats that one.
template <int rows>
__device__ void load_tile(Tile<rows>& tile, const bf16* matrix, int row0, int length) {
    for (int pass = 0; pass < rows * D / 8 / block_size; pass++) {
        const unsigned i = 8 * (pass * block_size + threadIdx.x), row = i / D, col = i % D;
        const bf16* from = row_in(matrix, min(row0 + int(row), length - 1), length) + col;
        __pipeline_memcpy_async(&tile.at(row, col), from, 16);
    }
    __pipeline_commit();
}

__device__ inline void wait_for_tiles() {
    __pipeline_wait_prior(0);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // wgmma will see the tiles.
    __syncthreads();
}
