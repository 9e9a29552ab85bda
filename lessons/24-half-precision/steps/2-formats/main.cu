// Takes the softmax of each row of a matrix on the GPU, and checks the result.
#include "common/kernel_timers.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"
#include "common/softmax_job.cuh"
#include "formats.cuh"
#include "softmax.cuh"

int main(int argc, char** argv) {
    size_t n = size_t{16384} * 4096, longest_row = 4096;
    read_options(argc, argv, {{"--n", &n}, {"--columns", &longest_row}});
    require_memory(n, 2, 2);
    const int columns = int(std::min(n, longest_row)), rows = int(n / columns);
    const size_t elements = size_t(rows) * columns;

    print_formats();

    SoftmaxJob<Element> job(rows, columns);
    Mirror scratch(std::vector<float>(size_t{2} * rows));
    std::printf("%d rows of %d, in %zu bytes each\n", rows, columns, sizeof(Element));
    const auto work = [&] { launch_softmax(job.in.gpu, job.out.gpu, rows, columns, scratch.gpu); };
    const double us = repeat("softmax", queued_time, work);
    job.verify();
    const double bytes = 2.0 * elements * sizeof(Element);  // The least: one read and one write.
    print_figure("useful bandwidth", bytes / us / 1e3, "GB/s");
    print_ok(elements);
}
