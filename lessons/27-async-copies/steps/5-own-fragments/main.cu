// Multiplies two bf16 matrices on the GPU's tensor cores, and checks the result.
#include "common/gemm_job.cuh"
#include "common/kernel_timers.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"
#include "gemm.cuh"

int main(int argc, char** argv) {
    size_t n = size_t{4096} * 4096, largest_k = 4096;
    read_options(argc, argv, {{"--n", &n}, {"--inner", &largest_k}});
    require_memory(n, 2, 2);
    const int M = side_in_sixteens(n), N = M;  // c is M x N, and has about n elements.
    const int K = int(std::min<size_t>(M, largest_k));

    GemmJob job(M, N, K);
    const Matrix<bf16> a{job.a.gpu, M, K}, b{job.b.gpu, N, K};
    const Matrix<float> c{job.c.gpu, M, N};
    std::printf("%d x %d times %d x %d\n", M, K, K, N);
    const double us = repeat("gemm", queued_time, [&] { launch_gemm(a, b, c); });
    job.verify();
    print_figure("speed", 2.0 * M * N * K / us / 1e6, "TFLOP/s");
    print_ok(size_t(M) * N);
}
