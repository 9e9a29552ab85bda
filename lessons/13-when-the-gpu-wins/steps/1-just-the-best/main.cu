// Works out c = a + b on the GPU, and checks the result.
#include "add.cuh"
#include "common/job.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"

int main(int argc, char** argv) {
    const size_t n = size_option(argc, argv, 10'000'000);
    require_memory(n);

    Job job(n);

    float* staging;
    CUDA_CHECK(cudaMallocHost(&staging, staging_bytes));
    const Work in_pieces = [&] { staged_trip(job.host, job.gpu, n, staging); };
    repeat("trip in pieces", host_time, in_pieces);
    job.verify(job.host.c);

    CUDA_CHECK(cudaFreeHost(staging));
    print_ok(n);
}
