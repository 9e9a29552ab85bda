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
    require_memory(n, 7);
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

    // Pinned memory never moves, so the GPU can copy from it and to it without the CPU's help.
    Arrays pinned;
    for (float** p : {&pinned.a, &pinned.b, &pinned.c}) CUDA_CHECK(cudaMallocHost(p, bytes));
    std::copy_n(host.a, n, pinned.a);
    std::copy_n(host.b, n, pinned.b);
    std::fill_n(pinned.c, n, NAN);
    const double pinned_us = repeat("pinned trip", host_time, [&] { round_trip(pinned, gpu, n); });
    print_speedup("pinned against round trip", trip_us / pinned_us);
    std::fill_n(pinned.c, n, NAN);
    cudaStream_t streams[2];
    for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));
    const double us = repeat("streams", host_time, [&] { streamed_trip(pinned, gpu, n, streams); });
    print_speedup("streams against pinned", pinned_us / us);
    for (cudaStream_t stream : streams) CUDA_CHECK(cudaStreamDestroy(stream));
    std::copy_n(pinned.c, n, host.c);  // So that this is the result that gets verified.
    for (float* p : {pinned.a, pinned.b, pinned.c}) CUDA_CHECK(cudaFreeHost(p));

    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
    return verify_equal(c, expected) ? 0 : 1;
}
