// Distances between all pairs. `a` holds `rows` points and `b` holds `columns` points, each a row
// of `inner` coordinates. c[i][j] is the sum of (a[i][k] - b[j][k])^2 over all k.
//
// It is a product in all but name, so use tiles. Note that b's points are its rows.
//
// Each matrix lies one row after another: c[i][j] means c[i * columns + j].

#include "common/check.cuh"

constexpr int side = 16;

__global__ void distances(const float* a, const float* b, float* c, int rows, int inner,
                          int columns) {
    const int x = threadIdx.x, y = threadIdx.y;
    const int left = blockIdx.x * side, top = blockIdx.y * side;
    // YOUR CODE: work out c[top + y][left + x], a pair of tiles at a time.

    // END OF YOUR CODE
}

// All three arrays are in the GPU's memory.
void launch_distances(const float* a, const float* b, float* c, int rows, int inner, int columns) {
    const dim3 blocks((columns + side - 1) / side, (rows + side - 1) / side);
    distances<<<blocks, dim3(side, side)>>>(a, b, c, rows, inner, columns);
    CUDA_CHECK(cudaGetLastError());
}
