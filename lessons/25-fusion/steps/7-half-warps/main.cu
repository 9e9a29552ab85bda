// Takes the softmax of each row of a matrix on the GPU, and checks the result.
#include "common/kernel_timers.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"
#include "common/softmax_job.cuh"
#include "softmax.cuh"

int main(int argc, char** argv) {
    size_t n = size_t{16384} * 4096, longest_row = 4096;
    read_options(argc, argv, {{"--n", &n}, {"--columns", &longest_row}});
    require_memory(n, 2, 2);
    const int columns = int(std::min(n, longest_row)), rows = int(n / columns);
    const size_t elements = size_t(rows) * columns;

    SoftmaxJob<Element> job(rows, columns);
    std::printf("%d rows of %d, in %zu bytes each\n", rows, columns, sizeof(Element));
    const auto work = [&] { launch_softmax(job.in.gpu, job.out.gpu, rows, columns); };
    const double us = repeat("softmax", queued_time, work);
    job.verify();

    const size_t bytes = elements * sizeof(Element);
    const double copy_us = repeat("a copy", queued_time, [&] {
        CUDA_CHECK(cudaMemcpyAsync(job.out.gpu, job.in.gpu, bytes, cudaMemcpyDeviceToDevice));
    });
    job.verify_copy();
    print_speedup("softmax against a copy", copy_us / us);
    print_ok(elements);
}
