// Works out c = a + b on the GPU, and checks the result.
#include "add.cuh"
#include "common/job.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"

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

int main(int argc, char** argv) {
    const size_t n = size_option(argc, argv, 1'000'000);
    require_memory(n);

    Job job(n);

    job.upload();
    const Work kernel = [&] { launch_add(job.gpu.a, job.gpu.b, job.gpu.c, n); };
    print_time("kernel, first launch", event_time(kernel));
    job.verify(job.gpu.c);
    repeat("kernel, warmed up", event_time, kernel);
    job.verify(job.gpu.c);
    const double kernel_us = repeat("kernel, queued ahead", queued_time, kernel);
    job.verify(job.gpu.c);

    const Work one_core = [&] { add_on_cpu(job.host.a, job.host.b, job.host.c, n); };
    const double cpu_us = repeat("CPU, one core", host_time, one_core);
    job.verify(job.host.c);
    print_speedup("kernel against CPU", cpu_us / kernel_us);

    const Work trip = [&] { round_trip(job.host, job.gpu, n); };
    const double trip_us = repeat("round trip", host_time, trip);
    job.verify(job.host.c);
    print_speedup("round trip against CPU", cpu_us / trip_us);

    print_ok(n);
}
