// Where does the time go? Copy x to d_x, call launch_square() on d_x and d_y, and copy d_y to y.
// Time the three stages with events, and store their milliseconds in ms[0], ms[1] and ms[2].
//
// x and y are in the host's memory. d_x and d_y are on the GPU. All four hold n floats.

#include "common/check.cuh"

__global__ void square(const float* x, float* y, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] * x[i];
}

void launch_square(const float* x, float* y, size_t n) {
    square<<<(n + 255) / 256, 256>>>(x, y, n);
    CUDA_CHECK(cudaGetLastError());
}

void time_stages(const float* x, float* y, float* d_x, float* d_y, size_t n, float ms[3]) {
    // YOUR CODE: copy in, launch and copy out, with events between them; then fill in `ms`.
    cudaEvent_t marks[4];
    for (cudaEvent_t& mark : marks) CUDA_CHECK(cudaEventCreate(&mark));
    CUDA_CHECK(cudaEventRecord(marks[0]));
    CUDA_CHECK(cudaMemcpy(d_x, x, n * sizeof(float), cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaEventRecord(marks[1]));
    launch_square(d_x, d_y, n);
    CUDA_CHECK(cudaEventRecord(marks[2]));
    CUDA_CHECK(cudaMemcpy(y, d_y, n * sizeof(float), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaEventRecord(marks[3]));
    CUDA_CHECK(cudaEventSynchronize(marks[3]));
    for (int k = 0; k < 3; k++) CUDA_CHECK(cudaEventElapsedTime(&ms[k], marks[k], marks[k + 1]));
    for (cudaEvent_t mark : marks) CUDA_CHECK(cudaEventDestroy(mark));
    // END OF YOUR CODE
}
