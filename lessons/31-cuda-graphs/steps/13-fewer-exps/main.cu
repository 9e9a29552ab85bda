// Lets a language model with random weights write a text on the GPU, and checks the result.
#include "common/memory.cuh"
#include "common/model_job.cuh"
#include "common/options.h"
#include "common/repeat.cuh"
#include "forward.cuh"

int main(int argc, char** argv) {
    size_t n = smollm2_weights, tokens = 64;
    read_options(argc, argv, {{"--n", &n}, {"--tokens", &tokens}});
    require_memory(n, 1, 1);

    ModelJob job(config_with(n, tokens));
    job.print_model();
    cudaGraphExec_t graph = capture_forward(job.model);
    const double us = repeat("the whole text", event_time, [&] { generate(job.model, graph); });
    job.verify();
    CUDA_CHECK(cudaGraphExecDestroy(graph));
    print_time("one token", us / double(tokens));
    job.print_text();
    print_ok(job.model.vocabulary);
}
