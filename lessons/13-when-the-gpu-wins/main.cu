// Works out c = a + b on the GPU, and checks the result.
#include "add.cuh"
#include "common/arrays.h"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/samples.cuh"
#include "common/timers.cuh"

// Times `work` many times, and returns the median.
double repeat(Timer timer, const Work& work) {
    timer(work);  // The warm-up: it pays the costs that come only once.
    Samples samples;
    while (!samples.enough()) samples.add(timer(work));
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
    const Arrays cpu{a.data(), b.data(), expected.data()};
    float* staging;
    CUDA_CHECK(cudaMallocHost(&staging, staging_bytes));

    print_race_heading();
    for (const size_t divisor : {1000, 100, 10, 1}) {
        const size_t size = (n + divisor - 1) / divisor;
        const double trip = repeat(host_time, [&] { staged_trip(host, gpu, size, staging); });
        for (int adds = 1; adds <= (on_emulator() ? 4 : 64); adds *= 4) {
            const double one = repeat(host_time, [&] { adds_on_cpu(cpu, size, adds, false); });
            const double all = repeat(host_time, [&] { adds_on_cpu(cpu, size, adds, true); });
            const double resident = repeat(host_time, [&] { adds_on_gpu(gpu, size, adds); });
            print_race(size, adds, one, all, resident, resident + trip);
        }
    }
    CUDA_CHECK(cudaMemcpy(c.data(), d_c, bytes, cudaMemcpyDeviceToHost));

    CUDA_CHECK(cudaFreeHost(staging));

    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
    return verify_equal(c, expected) ? 0 : 1;
}
