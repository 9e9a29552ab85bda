// The emulator's own speed and memory, with every check on: `meson test -C build --benchmark -v`.
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

__global__ void add(const float* a, const float* b, float* c, size_t n) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

static double peak_bytes() {
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") status >> kibibytes;
    }
    return kibibytes * 1024;
}

int main(int argc, char** argv) {
    const size_t n = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 1'000'000;
    const size_t bytes = n * sizeof(float);
    std::vector<float> host(n, 1.5F);
    const double before = peak_bytes();

    const auto start = std::chrono::steady_clock::now();
    float *a = nullptr, *b = nullptr, *c = nullptr;
    for (float** array : {&a, &b, &c}) cudaMalloc(array, bytes);
    cudaMemcpy(a, host.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(b, host.data(), bytes, cudaMemcpyHostToDevice);
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
    cudaMemcpy(host.data(), c, bytes, cudaMemcpyDeviceToHost);
    for (float* array : {a, b, c}) cudaFree(array);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

    const double device = 3.0 * static_cast<double>(bytes);
    const double checks = (peak_bytes() - before - device) / device;
    std::printf("%zu elements: %.3f s; device memory %.0f MB, and the checks %.2f times that\n", n,
                took.count(), device / 1e6, checks);
    const bool on_target = took.count() < 0.3e-6 * static_cast<double>(n) && checks <= 4;
    return on_target && host == std::vector<float>(n, 3.0F) ? 0 : 1;
}
