// A warm-up, the lesson's clock, a spare reading, and other ways to wait.
#include <chrono>

__global__ void limit(const float* x, float* y, size_t n) {
    for (size_t i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] < -1 ? -1 : fminf(x[i], 1);
}

static auto now() { return std::chrono::steady_clock::now(); }

double timed_clamp(const float* x, float* y, size_t n) {
    cudaEvent_t done = nullptr;
    cudaEventCreate(&done);
    now();
    limit<<<1, 64>>>(x, y, n);
    cudaStreamSynchronize(nullptr);
    const auto before = now();
    limit<<<1, 64>>>(x, y, n);
    cudaEventRecord(done);
    while (cudaEventQuery(done) == cudaErrorNotReady) continue;
    const auto after = now();
    cudaEventDestroy(done);
    return std::chrono::duration<double, std::milli>(after - before).count();
}
