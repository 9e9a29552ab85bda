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
template <int columns, class Operation>
void multiply(const Model&, const bf16* weights, int rows, const float* x, Operation operation) {
    const int pairs = rows / 2, blocks = (pairs + matvec_warps - 1) / matvec_warps;
    launch(matvec<columns, Plain, Operation>, blocks, matvec_threads, weights, pairs, Plain{x},
           operation);
}

inline void run_attention(const Model& m, const Layer& layer, int position) {
    launch(rmsnorm, 1, 32, m.x, layer.attention_gain, m.epsilon, m.normed);
    const StoreQkv store{m.queries, layer.cache, m.frequencies, position};
    multiply<hidden_size>(m, layer.qkv, qkv_size, m.normed, store);
    launch(attend, query_heads, 32 * attend_warps, m.queries, layer.cache, position, m.attended);
    multiply<query_size>(m, layer.projection, hidden_size, m.attended, AddTo{m.x});
}

inline void run_mlp(const Model& m, const Layer& layer) {
    launch(rmsnorm, 1, 32, m.x, layer.mlp_gain, m.epsilon, m.normed);
    multiply<hidden_size>(m, layer.gate_up, 2 * mlp_size, m.normed, Activate{m.activated});
    multiply<mlp_size>(m, layer.down, hidden_size, m.activated, AddTo{m.x});
}

// Reads the token at this position, and appends the next.
inline void forward(const Model& m, int position) {
    launch(embed, (hidden_size + 255) / 256, 256, m.embedding, m.tokens, position, m.x);
    for (const Layer& layer : m.stack) {
        run_attention(m, layer, position);
        run_mlp(m, layer);
    }
    launch(rmsnorm, 1, 32, m.x, m.final_gain, m.epsilon, m.normed);
    multiply<hidden_size>(m, m.classifier, m.vocabulary_rows(), m.normed, Store{m.logits});
    launch(choose, 1, 1024, m.logits, m.vocabulary, m.tokens, position);
}

// Writes a text from its first token on, to the end of the model's context.
inline void generate(const Model& model) {
    for (int position = 0; position < model.context; position++) forward(model, position);
}
