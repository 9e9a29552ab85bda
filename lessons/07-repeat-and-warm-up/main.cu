// Works out c = a + b on the GPU, and checks the result.
#include "add.cuh"
#include "common/arrays.h"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/samples.cuh"
#include "common/timers.cuh"

// Times `work` many times, prints the median and the spread, and returns the median.
double repeat(const std::string& label, Timer timer, const Work& work) {
    timer(work);  // The warm-up: it pays the costs that come only once.
    Samples samples;
    while (!samples.enough()) samples.add(timer(work));
    samples.print(label);
    return samples.median();
}

__global__ void spin(long long ticks) {
    const long long start = clock64();
    while (clock64() - start < ticks) continue;
}

// Keeps the GPU busy until the events and the work are all queued, so it never waits for the host.
double queued_time(const Work& work) {
    spin<<<1, 1>>>(200'000);
    CUDA_CHECK(cudaGetLastError());
    return event_time(work);
}

// Also pushes the arrays out of the GPU's cache first, by filling it with something else.
double cold_time(const Work& work) {
    int cache_bytes;
    CUDA_CHECK(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
    void* junk;
    CUDA_CHECK(cudaMalloc(&junk, cache_bytes));
    CUDA_CHECK(cudaMemset(junk, 0, cache_bytes));
    const double us = queued_time(work);
    CUDA_CHECK(cudaFree(junk));
    return us;
}

int main(int argc, char** argv) {
    const size_t n = size_option(argc, argv, 1'000'000);
    require_memory(n, 4);
    const size_t bytes = n * sizeof(float);

    // The arrays on the host: the CPU and its memory.
    std::vector<float> a = random_floats(n, 1);
    std::vector<float> b = random_floats(n, 2);
    std::vector<float> c(n, NAN);
    std::vector<float> expected(n, NAN);

    // Their twins on the device: the GPU and its memory.
    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, bytes));
    CUDA_CHECK(cudaMalloc(&d_b, bytes));
    CUDA_CHECK(cudaMalloc(&d_c, bytes));
    CUDA_CHECK(cudaMemset(d_c, 0xff, bytes));  // All NaN, so that a missed element shows.

    CUDA_CHECK(cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice));

    const Arrays host{a.data(), b.data(), c.data()};
    const Arrays gpu{d_a, d_b, d_c};
    const Work kernel = [&] { launch_add(d_a, d_b, d_c, n); };
    const Work trip = [&] { round_trip(host, gpu, n); };
    const Work one_core = [&] { add_on_cpu(host.a, host.b, expected.data(), n); };

    const double first_us = event_time(kernel);
    print_time("kernel, first launch", first_us);
    const double warm_us = repeat("kernel, warmed up", event_time, kernel);
    const double queued_us = repeat("kernel, queued ahead", queued_time, kernel);
    const double kernel_us = repeat("kernel, cold cache", cold_time, kernel);
    const double trip_us = repeat("round trip", host_time, trip);
    const double cpu_us = repeat("CPU, one core", host_time, one_core);
    print_figure("error from a first launch", first_us - warm_us, "us");
    print_figure("error from launch latency", warm_us - queued_us, "us");
    print_figure("error from a warm cache", queued_us - kernel_us, "us");
    print_speedup("kernel against CPU", cpu_us / kernel_us);
    print_speedup("round trip against CPU", cpu_us / trip_us);

    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
    return verify_equal(c, expected) ? 0 : 1;
}
