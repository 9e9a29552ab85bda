// Mistake: The elapsed time is read without waiting for the stop event, so the call can fail with cudaErrorNotReady.
#include <cstdio>
#include <vector>

__global__ void addRepeatedly(float *v, int n, int times) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    for (int t = 0; t < times; t++) v[i] += 1.0f;
}

int main() {
    const int n = 256, times = 20000;
    std::vector<float> h(n);
    float *d, ms = -1.0f;
    cudaMalloc(&d, n * sizeof(float));
    cudaMemset(d, 0, n * sizeof(float));
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    addRepeatedly<<<1, n>>>(d, n, times);
    cudaEventRecord(stop);
    cudaEventElapsedTime(&ms, start, stop);  // <- error bad-event
    printf("kernel took %f ms\n", ms);
    cudaMemcpy(h.data(), d, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    cudaFree(d);
    bool good = ms >= 0.0f && h == std::vector<float>(n, (float)times);
    puts(good ? "ok" : "wrong");
    return good ? 0 : 1;
}
