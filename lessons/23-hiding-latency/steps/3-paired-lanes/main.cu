// Multiplies two matrices on the GPU, and checks the result.
#include "common/kernel_timers.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/problems.cuh"
#include "common/repeat.cuh"
#include "product.cuh"

int main(int argc, char** argv) {
    size_t n = size_t{4096} * 4096, most_inner = 4096;
    read_options(argc, argv, {{"--n", &n}, {"--inner", &most_inner}});
    require_memory(n);
    const int rows = side_of(n), columns = int(n / rows);  // c has about n elements.
    const int inner = int(std::min<size_t>(rows, most_inner));

    ProductJob job(rows, inner, columns);
    const Matrix a{job.a.gpu, rows, inner}, b{job.b.gpu, inner, columns};
    const Matrix c{job.c.gpu, rows, columns};
    std::printf("%d x %d times %d x %d\n", rows, inner, inner, columns);
    const double us = repeat("product", queued_time, [&] { launch_product(a, b, c); });
    job.verify();
    const double operations = 2.0 * rows * inner * columns;  // A multiplication and an addition.
    print_figure("speed", operations / us / 1e6, "TFLOP/s");
    print_ok(size_t(rows) * columns);
}
