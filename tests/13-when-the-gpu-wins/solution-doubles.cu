// The host widens the rod to doubles, and narrows the result.
#include <algorithm>
#include <vector>

__global__ void average(const double* old, double* next, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        next[i] = (old[max(i - 1, 0)] + old[min(i + 1, n - 1)] + old[i]) / 3;
}

void diffuse(float* rod, size_t n, int steps) {
    std::vector<double> wide(rod, rod + n);
    double* both = nullptr;
    cudaMalloc(&both, 16 * n);
    cudaMemcpy(both, wide.data(), 8 * n, cudaMemcpyHostToDevice);
    for (int k = 0; k < steps; k++)
        average<<<1, 128>>>(both + k % 2 * n, both + (k + 1) % 2 * n, static_cast<int>(n));
    cudaMemcpy(wide.data(), both + steps % 2 * n, 8 * n, cudaMemcpyDeviceToHost);
    cudaFree(both);
    std::copy(wide.begin(), wide.end(), rod);
}
