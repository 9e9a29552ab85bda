#pragma once

#include "attend.cuh"
#include "matvec.cuh"
#include "pairs.cuh"
#include "tokens.cuh"

// Launches a kernel into this host thread's own stream.
template <class Kernel, class... Arguments>
void launch(Kernel kernel, int blocks, int threads, Arguments... arguments) {
    kernel<<<blocks, threads, 0, cudaStreamPerThread>>>(arguments...);
    CUDA_CHECK(cudaGetLastError());
}

// Multiplies, and gives each pair of results to an operation.
template <int columns, class Input, class Operation>
void multiply(const bf16* weights, int rows, Input x, Operation operation) {
    const int pairs = rows / 2, blocks = (pairs + matvec_warps - 1) / matvec_warps;
    launch(matvec<columns, Input, Operation>, blocks, matvec_threads, weights, pairs, x, operation);
}

inline void run_attention(const Model& m, const Layer& layer, int position) {
    const Normed normed{m.x, layer.attention_gain, m.epsilon};
    const StoreQkv store{m.queries, layer.cache, m.frequencies, position};
    multiply<hidden_size>(layer.qkv, qkv_size, normed, store);
    launch(attend, query_heads, 32 * attend_warps, m.queries, layer.cache, position, m.attended);
    multiply<query_size>(layer.projection, hidden_size, Plain{m.attended}, AddTo{m.x});
}

inline void run_mlp(const Model& m, const Layer& layer) {
    const Normed normed{m.x, layer.mlp_gain, m.epsilon};
    multiply<hidden_size>(layer.gate_up, 2 * mlp_size, normed, Activate{m.activated});
    multiply<mlp_size>(layer.down, hidden_size, Plain{m.activated}, AddTo{m.x});
}

// Reads the token at this position, and appends the next.
inline void forward(const Model& m, int position) {
    launch(embed, (hidden_size + 255) / 256, 256, m.embedding, m.tokens, position, m.x);
    for (const Layer& layer : m.stack) {
        run_attention(m, layer, position);
        run_mlp(m, layer);
    }
    const Normed normed{m.x, m.final_gain, m.epsilon};
    multiply<hidden_size>(m.classifier, m.vocabulary_rows(), normed, Store{m.logits});
    launch(choose, 1, 1024, m.logits, m.vocabulary, m.tokens, position);
}

// Writes a text from its first token on, to the end of the model's context.
inline void generate(const Model& model) {
    for (int position = 0; position < model.context; position++) forward(model, position);
}
