// A tiny model, whose rows are no multiple of a warp's 64 elements, and whose heads are not 64
// long.
#define HIDDEN_SIZE 100
#define MLP_SIZE 68
#define QUERY_HEADS 4
#define KV_HEADS 2
#define HEAD_SIZE 32

#include <doctest/doctest.h>

#include "common/model_job.cuh"
#include "forward.cuh"

TEST_CASE("the text is the CPU's, with an odd vocabulary, tied and not") {
    for (const bool is_tied : {true, false}) {
        ModelJob job(
            {.layers = 2, .vocabulary = 1031, .context = 5, .is_tied = is_tied, .epsilon = 1e-3F});
        cudaGraphExec_t graph = capture_forward(job.model);
        for (int again = 0; again < 2; again++) {
            generate(job.model, graph);
            CHECK(job.is_right());
        }
        CUDA_CHECK(cudaGraphExecDestroy(graph));
    }
}

TEST_CASE("attend is right when each warp has several positions") {
    constexpr int last = 300;
    const Mirror queries(random_values(query_size, 1, Values::fractions));
    const Mirror cache(random_values(2 * kv_size * (last + 1), 2, Values::fractions));
    Mirror out(std::vector<float>(query_size, NAN));
    const MirrorOf<int> position({last});
    launch(attend, query_heads, 32 * attend_warps, queries.gpu, cache.gpu, position.gpu, out.gpu);
    out.take();
    const auto expected = [&](size_t head, size_t d) {
        double sum = 0, mean = 0;
        for (int t = 0; t <= last; t++) {
            const float* key = &cache.host[t * 2 * kv_size + head / 2 * head_size];
            double dot = 0;
            for (int i = 0; i < head_size; i++) dot += queries.host[head * head_size + i] * key[i];
            const double weight = std::exp(dot / std::sqrt(double(head_size)));
            sum += weight, mean += weight * key[kv_size + d];
        }
        return mean / sum;
    };
    CHECK(all_near("out", out.host, head_size, expected, {1e-5, 0}));
}
