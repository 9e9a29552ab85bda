// Works out c = a + b on the GPU, and checks the result.
#include "add.cuh"
#include "common/job.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"

int main(int argc, char** argv) {
    const size_t n = size_option(argc, argv, large_size());
    require_memory(n, 6);

    Job job(n);

    const Work all_cores = [&] { add_on_cpu(job.host.a, job.host.b, job.host.c, n, true); };
    const double cpu_us = repeat("CPU, all cores", host_time, all_cores);
    job.verify(job.host.c);

    const Work trip = [&] { round_trip(job.host, job.gpu, n); };
    const double trip_us = repeat("round trip", host_time, trip);
    job.verify(job.host.c);
    print_speedup("round trip against CPU", cpu_us / trip_us);

    // Pinned memory never moves, so the GPU can copy from it and to it without the CPU's help.
    const size_t bytes = n * sizeof(float);
    Arrays pinned;
    for (float** p : {&pinned.a, &pinned.b, &pinned.c}) CUDA_CHECK(cudaMallocHost(p, bytes));
    std::copy_n(job.host.a, n, pinned.a);
    std::copy_n(job.host.b, n, pinned.b);
    std::fill_n(pinned.c, n, NAN);

    const Work pinned_trip = [&] { round_trip(pinned, job.gpu, n); };
    const double pinned_us = repeat("pinned trip", host_time, pinned_trip);
    job.verify(pinned.c);
    print_speedup("pinned against round trip", trip_us / pinned_us);

    cudaStream_t streams[2];
    for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));
    const Work in_pieces = [&] { streamed_trip(pinned, job.gpu, n, streams); };
    const double pieces_us = repeat("trip in pieces", host_time, in_pieces);
    job.verify(pinned.c);
    print_speedup("pieces against pinned", pinned_us / pieces_us);

    for (cudaStream_t stream : streams) CUDA_CHECK(cudaStreamDestroy(stream));
    for (float* p : {pinned.a, pinned.b, pinned.c}) CUDA_CHECK(cudaFreeHost(p));
    print_ok(n);
}
