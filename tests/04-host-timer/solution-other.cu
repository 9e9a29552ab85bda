// A warm-up, POSIX's clock, a spare reading, and other ways to wait.
#include <time.h>

__global__ void limit(const float* x, float* y, size_t n) {
    for (size_t i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] < -1 ? -1 : fminf(x[i], 1);
}

static double now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
}

double timed_clamp(const float* x, float* y, size_t n) {
    cudaEvent_t done = nullptr;
    cudaEventCreate(&done);
    now();
    limit<<<1, 64>>>(x, y, n);
    cudaStreamSynchronize(nullptr);
    const double before = now();
    limit<<<1, 64>>>(x, y, n);
    cudaEventRecord(done);
    while (cudaEventQuery(done) == cudaErrorNotReady) continue;
    const double after = now();
    cudaEventDestroy(done);
    return after - before;
}
