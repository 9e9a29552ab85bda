#pragma once

#include "common/check.cuh"

// A view of an array in the GPU's memory, one row after another.
struct Matrix {
    float* data;
    int rows, columns;

    __device__ bool has(int row, int column) const { return row < rows && column < columns; }
    __device__ float& at(int row, int column) const { return data[size_t(row) * columns + column]; }
    // Zeros beyond the edges add nothing to a sum.
    __device__ float or_zero(int row, int column) const {
        return has(row, column) ? at(row, column) : 0;
    }
    // Four neighbours in a row, in one load where that is allowed.
    __device__ float4 four(int row, int k) const {
        if (has(row, k + 3) && columns % 4 == 0 && size_t(data) % 16 == 0)
            return reinterpret_cast<const float4&>(at(row, k));
        return {or_zero(row, k), or_zero(row, k + 1), or_zero(row, k + 2), or_zero(row, k + 3)};
    }
};

constexpr int threads = 16;           // A block has 16 x 16 threads.
constexpr int each = 8;               // Each works out 8 x 8 results,
constexpr int side = threads * each;  // so the block looks after a square with this side.
constexpr int depth = 8;              // How many columns of a, and rows of b, a tile holds.

// Where along the square's side thread t has its result i. They come in runs of four.
__device__ inline int place(int t, int i) { return i / 4 * 4 * threads + 4 * t + i % 4; }

// c = a * b. The bounds hold nvcc to so few registers that two blocks fit a multiprocessor.
__global__ void __launch_bounds__(256, 2) product(Matrix a, Matrix b, Matrix c) {
    // Shared memory serves wide loads twice as fast if pairs of lanes want the same values.
    const int t = threadIdx.y * threads + threadIdx.x;
    const int x = t / 2 % threads, y = t / 32 * 2 + t % 2;
    const int left = blockIdx.x * side, top = blockIdx.y * side;
    __shared__ float from_a[depth][side + 4], from_b[depth][side];  // a's is turned, and padded.
    const int own = 4 * t;  // This thread fills four places of each tile.
    float sums[each][each] = {};
    float4 next_a = a.four(top + own / depth, own % depth);
    float4 next_b = b.four(own / side, left + own % side);
    for (int base = 0; base < a.columns; base += depth) {
        for (int i = 0; i < 4; i++) {
            from_a[own % depth + i][own / depth] = (&next_a.x)[i];
            from_b[own / side][own % side + i] = (&next_b.x)[i];
        }
        __syncthreads();  // The tiles are full.
        // A load stalls nothing until its value is used, so these arrive during the arithmetic.
        if (base + depth < a.columns) {
            next_a = a.four(top + own / depth, base + depth + own % depth);
            next_b = b.four(base + depth + own / side, left + own % side);
        }
#pragma unroll
        for (int k = 0; k < depth; k++) {
            for (int i = 0; i < each; i++) {
                for (int j = 0; j < each; j++) {
                    sums[i][j] += from_a[k][place(y, i)] * from_b[k][place(x, j)];
                }
            }
        }
        __syncthreads();  // All threads have finished with them.
    }
#pragma unroll
    for (int i = 0; i < each * each; i++) {
        const int row = top + place(y, i / each), column = left + place(x, i % each);
        if (c.has(row, column)) c.at(row, column) = sums[i / each][i % each];
    }
}

inline void launch_product(Matrix a, Matrix b, Matrix c) {
    const dim3 blocks((c.columns + side - 1) / side, (c.rows + side - 1) / side);
    product<<<blocks, dim3(threads, threads)>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
