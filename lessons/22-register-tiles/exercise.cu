// The cheapest route with one stop. a[i][k] is the cost of going from i to k, and b[k][j] from k
// on to j. c[i][j] is the least of a[i][k] + b[k][j] over all k. Costs may be negative.
//
// Give each thread several results, so that threads make at most 0.75 loads for each addition, from
// global and shared memory together. With one result each, they make 2.
//
// Each matrix lies one row after another: c[i][j] means c[i * columns + j].

#include <cmath>

#include "common/check.cuh"

constexpr int threads = 16, each = 4, side = threads * each;

__global__ void routes(const float* a, const float* b, float* c, int rows, int inner, int columns) {
    const int left = blockIdx.x * side + threadIdx.x, top = blockIdx.y * side + threadIdx.y;
    // YOUR CODE: work out c[top + threads * i][left + threads * j] for all i and j below `each`.

    // END OF YOUR CODE
}

// All three arrays are in the GPU's memory.
void launch_routes(const float* a, const float* b, float* c, int rows, int inner, int columns) {
    const dim3 blocks((columns + side - 1) / side, (rows + side - 1) / side);
    routes<<<blocks, dim3(threads, threads)>>>(a, b, c, rows, inner, columns);
    CUDA_CHECK(cudaGetLastError());
}
