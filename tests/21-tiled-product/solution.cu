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
    __shared__ float from_a[side][side], from_b[side][side + 1];
    float sum = 0;
    for (int k = x; k - x < inner; k += side) {
        from_a[y][x] = top + y < rows && k < inner ? a[(top + y) * inner + k] : 0;
        from_b[y][x] = left + y < columns && k < inner ? b[(left + y) * inner + k] : 0;
        __syncthreads();  // Full.
        for (int i = 0; i < side; i++) {
            const float gap = from_a[y][i] - from_b[x][i];
            sum += gap * gap;
        }
        __syncthreads();  // Used.
    }
    if (top + y < rows && left + x < columns) c[(top + y) * columns + left + x] = sum;
    // END OF YOUR CODE
}

// All three arrays are in the GPU's memory.
void launch_distances(const float* a, const float* b, float* c, int rows, int inner, int columns) {
    const dim3 blocks((columns + side - 1) / side, (rows + side - 1) / side);
    distances<<<blocks, dim3(side, side)>>>(a, b, c, rows, inner, columns);
    CUDA_CHECK(cudaGetLastError());
}
