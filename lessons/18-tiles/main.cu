// Transposes a matrix on the GPU, and checks the result.
#include "common/kernel_timers.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/problems.cuh"
#include "common/repeat.cuh"
#include "transpose.cuh"

int main(int argc, char** argv) {
    const size_t n = size_option(argc, argv, size_t{8192} * 8192);
    require_memory(n, 2, 2);
    const size_t rows = side_of(n), columns = n / rows;

    TransposeJob job(rows, columns);
    const Work kernel = [&] { launch_transpose(job.in.gpu, job.out.gpu, rows, columns); };
    std::printf("%zu rows of %zu\n", rows, columns);
    const double us = repeat("transpose", queued_time, kernel);
    job.verify();
    print_figure("bandwidth", 8.0 * rows * columns / us / 1e3, "GB/s");  // A read and a write.
    print_ok(rows * columns);
}
