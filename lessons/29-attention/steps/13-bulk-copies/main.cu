// Computes causal attention on the GPU, and checks the result.
#include "attention.cuh"
#include "common/attention_job.cuh"
#include "common/kernel_timers.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"

int main(int argc, char** argv) {
    size_t n = size_t{64} * 4096 * D, longest = 4096;
    read_options(argc, argv, {{"--n", &n}, {"--length", &longest}});
    require_memory(n, 2, 2);
    const size_t rows = (n + D - 1) / D;  // Of the result, which has about n elements.
    const int length = int(std::min(rows, longest)), heads = int(rows / length);

    AttentionJob job(heads, length);
    std::printf("%d heads of %d x %d\n", heads, length, D);
    const double us = repeat("attention", queued_time, [&] {
        launch_attention(job.q.gpu, job.k.gpu, job.v.gpu, job.out.gpu, heads, length);
    });
    job.verify();
    const double pairs =
        heads * (length * (length + 1.0) / 2);  // Of a query and a key that it sees.
    print_figure("speed", 4 * D * pairs / us / 1e6, "TFLOP/s");
    print_ok(size_t(heads) * length * D);
}
