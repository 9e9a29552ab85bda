// Works out c = a + b on the GPU, and checks the result.
#include "add.cuh"
#include "common/job.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"

// Prints a row for each number of adds, at one size.
void race(size_t n) {
    Job job(n);

    float* staging;
    CUDA_CHECK(cudaMallocHost(&staging, staging_bytes));
    const Work in_pieces = [&] { staged_trip(job.host, job.gpu, n, staging); };
    const double trip = repeat(host_time, in_pieces);
    job.verify(job.host.c);

    for (const int adds : {1, 4, 16, 64}) {
        const double one = repeat(host_time, [&] { adds_on_cpu(job.host, n, adds, false); });
        job.verify(job.host.c, adds);
        const double all = repeat(host_time, [&] { adds_on_cpu(job.host, n, adds, true); });
        job.verify(job.host.c, adds);
        job.upload();
        const double resident = repeat(host_time, [&] { adds_on_gpu(job.gpu, n, adds); });
        job.verify(job.gpu.c, adds);
        print_race(n, adds, one, all, resident, resident + trip);
    }

    CUDA_CHECK(cudaFreeHost(staging));
}

int main(int argc, char** argv) {
    const size_t n = size_option(argc, argv, 10'000'000);
    require_memory(n);

    print_race_heading();
    for (const size_t divisor : {1000, 100, 10, 1}) race((n + divisor - 1) / divisor);
    print_ok(n);
}
