#pragma once

#include "attend.cuh"
#include "matvec.cuh"
#include "pairs.cuh"
#include "tokens.cuh"

// Launches a kernel into this host thread's own stream. It may start before the one before it has
// ended, so it must wait for that itself.
template <class Kernel, class... Arguments>
void launch(Kernel kernel, int blocks, int threads, Arguments... arguments) {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{dim3(blocks), dim3(threads), 0, cudaStreamPerThread, &early, 1};
    CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
}

// Multiplies, and gives each pair of results to an operation.
template <int columns, class Input, class Operation>
void multiply(const bf16* weights, int rows, Input x, Operation operation) {
    const int pairs = rows / 2, blocks = (pairs + matvec_warps - 1) / matvec_warps;
    launch(matvec<columns, Input, Operation>, blocks, matvec_threads, weights, pairs, x, operation);
}

inline void run_attention(const Model& m, const Layer& layer) {
    const Normed normed{m.x, layer.attention_gain, m.epsilon};
    const StoreQkv store{m.queries, layer.cache, m.frequencies, m.position};
    multiply<hidden_size>(layer.qkv, qkv_size, normed, store);
    launch(attend, query_heads, 32 * attend_warps, m.queries, layer.cache, m.position, m.attended);
    multiply<query_size>(layer.projection, hidden_size, Plain{m.attended}, AddTo{m.x});
}

inline void run_mlp(const Model& m, const Layer& layer) {
    const Normed normed{m.x, layer.mlp_gain, m.epsilon};
    multiply<hidden_size>(layer.gate_up, 2 * mlp_size, normed, Activate{m.activated});
    multiply<mlp_size>(layer.down, hidden_size, Plain{m.activated}, AddTo{m.x});
}

// Reads the token at m.position, and appends the next.
inline void forward(const Model& m) {
    launch(embed, (hidden_size + 255) / 256, 256, m.embedding, m.tokens, m.position, m.x);
    for (const Layer& layer : m.stack) {
        run_attention(m, layer);
        run_mlp(m, layer);
    }
    const Normed normed{m.x, m.final_gain, m.epsilon};
    multiply<hidden_size>(m.classifier, m.vocabulary_rows(), normed, Store{m.logits});
    launch(choose, 1, 1024, m.logits, m.vocabulary, m.tokens, m.position);
}

// Records one token's launches, and runs none of them. The caller destroys the result.
inline cudaGraphExec_t capture_forward(const Model& model) {
    cudaGraph_t graph;
    CUDA_CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
    forward(model);
    CUDA_CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));

    cudaGraphExec_t ready;
    CUDA_CHECK(cudaGraphInstantiate(&ready, graph, 0));
    CUDA_CHECK(cudaGraphDestroy(graph));
    return ready;
}

// Writes a text from its first token on, to the end of the model's context.
inline void generate(const Model& model, cudaGraphExec_t one_token) {
    CUDA_CHECK(cudaMemsetAsync(model.position, 0, sizeof(int), cudaStreamPerThread));
    for (int i = 0; i < model.context; i++)
        CUDA_CHECK(cudaGraphLaunch(one_token, cudaStreamPerThread));
}
