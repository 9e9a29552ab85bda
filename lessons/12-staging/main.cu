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

    const Arrays host{a.data(), b.data(), c.data()};
    const Arrays gpu{d_a, d_b, d_c};
    const Work trip = [&] { round_trip(host, gpu, n); };
    const Work all_cores = [&] { add_on_cpu(host.a, host.b, expected.data(), n, true); };

    const double trip_us = repeat("round trip", host_time, trip);
    const double cpu_us = repeat("CPU, all cores", host_time, all_cores);
    print_speedup("round trip against CPU", cpu_us / trip_us);

    std::fill_n(host.c, n, NAN);
    float* staging;
    CUDA_CHECK(cudaMallocHost(&staging, staging_bytes));
    const double us = repeat("staged trip", host_time, [&] { staged_trip(host, gpu, n, staging); });
    print_speedup("staged against round trip", trip_us / us);
    CUDA_CHECK(cudaFreeHost(staging));

    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
    return verify_equal(c, expected) ? 0 : 1;
}
