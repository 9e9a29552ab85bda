// Where a Llama model's weights and vectors lie in the GPU's memory.
#pragma once

#include <cuda_bf16.h>

#include <vector>

#include "common/check.cuh"

// These are SmolLM2-135M's sizes. For another model, `./course chat` compiles with others.
#ifndef HIDDEN_SIZE
#define HIDDEN_SIZE 576
#define MLP_SIZE 1536
#define QUERY_HEADS 9
#define KV_HEADS 3
#define HEAD_SIZE 64
#endif

constexpr int hidden_size = HIDDEN_SIZE;  // Of x, the vector that passes through the layers.
constexpr int mlp_size = MLP_SIZE;        // Of the wider vector inside an MLP.
constexpr int query_heads = QUERY_HEADS, kv_heads = KV_HEADS, head_size = HEAD_SIZE;
constexpr int query_size = query_heads * head_size, kv_size = kv_heads * head_size;
constexpr int qkv_size = query_size + 2 * kv_size;

// Matrices are row-major, and have a row for each result.
struct Layer {
    const __nv_bfloat16* attention_gain;  // hidden_size
    const __nv_bfloat16* qkv;             // qkv_size x hidden_size: queries, keys, then values
    const __nv_bfloat16* projection;      // hidden_size x query_size
    const __nv_bfloat16* mlp_gain;        // hidden_size
    const __nv_bfloat16* gate_up;         // 2 mlp_size x hidden_size: gate and up rows in turn
    const __nv_bfloat16* down;            // hidden_size x mlp_size
    float* cache;                         // For each position: kv_size keys, then as many values
};
constexpr size_t layer_weights =
    size_t{hidden_size} * (2 + qkv_size + query_size + 3 * size_t{mlp_size});

struct ModelConfig {
    int layers, vocabulary;
    int context;    // The most tokens that it can read.
    int is_tied;    // Whether the embedding serves as the classifier too.
    float epsilon;  // Of RMSNorm.

    // Rows go in pairs, so an odd vocabulary has a spare one.
    [[nodiscard]] int vocabulary_rows() const { return vocabulary + vocabulary % 2; }
    [[nodiscard]] size_t table_weights() const { return size_t{hidden_size} * vocabulary_rows(); }
    [[nodiscard]] size_t weights() const {
        return (is_tied ? 1 : 2) * table_weights() + hidden_size + layers * layer_weights;
    }
};

class Model : public ModelConfig {
public:
    // `all` holds the weights, in the order in which they are taken here. It stays the caller's.
    Model(const ModelConfig& config, const __nv_bfloat16* all, const float* frequencies)
        : ModelConfig(config), frequencies(frequencies) {
        const auto take = [&](size_t rows, size_t columns) {
            all += rows * columns;
            return all - rows * columns;
        };
        embedding = take(vocabulary_rows(), hidden_size);
        classifier = is_tied ? embedding : take(vocabulary_rows(), hidden_size);
        final_gain = take(1, hidden_size);
        for (int i = 0; i < layers; i++) {
            stack.push_back({take(1, hidden_size), take(qkv_size, hidden_size),
                             take(hidden_size, query_size), take(1, hidden_size),
                             take(2 * mlp_size, hidden_size), take(hidden_size, mlp_size),
                             allocate<float>(size_t{2} * kv_size * context)});
        }
        tokens = allocate<int>(context + 1);
        position = allocate<int>(1);
        x = allocate<float>(hidden_size);
        normed = allocate<float>(hidden_size);
        queries = allocate<float>(query_size);
        attended = allocate<float>(query_size);
        activated = allocate<float>(mlp_size);
        product = allocate<float>(qkv_size + 2 * mlp_size + hidden_size);
        logits = allocate<float>(vocabulary_rows());
    }
    ~Model() {
        for (void* array : allocations) CUDA_CHECK(cudaFree(array));
    }
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;

    const __nv_bfloat16 *embedding, *classifier;  // Each has a row for each token.
    const __nv_bfloat16* final_gain;
    std::vector<Layer> stack;
    const float* frequencies;  // Of the rotary positions: one for each pair in a head.

    int* tokens;    // The text so far.
    int* position;  // Which of them is being read, from lesson 31 on.
    // What kernels hand to each other. `product` has room for the result of any layer's matrix.
    float *x, *normed, *queries, *attended, *activated, *product, *logits;

private:
    template <class T>
    T* allocate(size_t count) {
        CUDA_CHECK(cudaMalloc(&allocations.emplace_back(), count * sizeof(T)));
        return static_cast<T*>(allocations.back());
    }

    std::vector<void*> allocations;
};
