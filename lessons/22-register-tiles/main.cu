// Multiplies two matrices on the GPU, and checks the result.
#include "common/kernel_timers.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/problems.cuh"
#include "common/repeat.cuh"
#include "product.cuh"

int main(int argc, char** argv) {
    const size_t n = size_option(argc, argv, size_for(size_t{4096} * 4096, size_t{1408} * 1408));
    require_memory(n);
    const int rows = side_of(n), columns = int(n / rows);  // c has about n elements.
    const int inner = std::min(rows, int(size_for(4096, 1 + 44000 / rows)));

    ProductJob job(rows, inner, columns);
    const Matrix a{job.a.gpu, rows, inner}, b{job.b.gpu, inner, columns};
    const Matrix c{job.c.gpu, rows, columns};
    std::printf("%d x %d times %d x %d\n", rows, inner, inner, columns);
    const double us = repeat("product", queued_time, [&] { launch_product(a, b, c); });
    job.verify();
    const double operations = 2.0 * rows * inner * columns;  // A multiplication and an addition.
    print_figure("speed", operations / us / 1e6, "TFLOP/s");

    int resident = 0;
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, product, 256, 0));
    std::printf("%d blocks fit a multiprocessor\n", resident);
    print_ok(size_t(rows) * columns);
}
