// The chat with the learner's kernels. Each does one operation alone, so they fit into lesson 30's
// forward pass, before anything is fused. That lesson's kernels stand in for those that are
// missing.
#include <cstdint>
#include <cstring>
#include <map>

#include "lessons/30-language-model/forward.cuh"
#include "tools/chat/session.cuh"

namespace {

// In the order of EXERCISES in engine.py. Any may be null.
struct {
    void (*rmsnorm)(const bf16*, const bf16*, bf16*, int, int, float);
    void (*add_rmsnorm)(const bf16*, bf16*, const bf16*, bf16*, int, int, float);
    void (*quantize)(const bf16*, int8_t*, float*, int, int);
    void (*matvec_int8)(const int8_t*, const float*, const float*, float*, int, int);
    cudaError_t (*swiglu)(const float*, const float*, float*, size_t, cudaStream_t);
} own;

struct Quantized {
    int8_t* weights = nullptr;
    float* scales = nullptr;
};
std::map<const bf16*, Quantized> quantized;
bf16 *narrow_x, *narrow_update, *narrow_normed;  // The norms' exercises take bf16.
float *gates, *ups;

template <class From, class To>
__global__ void convert(const From* from, To* to) {
    for (int i = threadIdx.x; i < hidden_size; i += blockDim.x) to[i] = To(from[i]);
}
template <class From, class To>
void copy_as(From* from, To* to) {
    launch(convert<From, To>, 1, 256, from, to);
}

struct Separate {
    float *gates, *ups;
    __device__ void operator()(int pair, float2 y) const { gates[pair] = y.x, ups[pair] = y.y; }
};

template <class Operation>
void apply(const Model& m, int rows, Operation operation) {
    launch(for_each_pair<Operation>, (rows / 2 + 127) / 128, 128, m.product, rows / 2, operation);
}

template <int columns>
void times(const bf16* weights, int rows, const float* x, float* y) {
    if (own.matvec_int8 == nullptr) return launch_matvec<columns>(weights, rows, x, y);
    const Quantized& small = quantized.at(weights);
    own.matvec_int8(small.weights, small.scales, x, y, rows, columns);
}

// normed = RMSNorm(x), after x += product if there is an update.
void add_and_norm(const Model& m, bool has_update, const bf16* gain) {
    if (has_update && own.add_rmsnorm != nullptr) {
        copy_as(m.x, narrow_x);
        copy_as(m.product, narrow_update);
        own.add_rmsnorm(narrow_update, narrow_x, gain, narrow_normed, 1, hidden_size, m.epsilon);
        copy_as(narrow_x, m.x);
        return copy_as(narrow_normed, m.normed);
    }
    if (has_update) apply(m, hidden_size, AddTo{m.x});
    if (own.rmsnorm == nullptr) return launch(rmsnorm, 1, 32, m.x, gain, m.epsilon, m.normed);
    copy_as(m.x, narrow_x);
    own.rmsnorm(narrow_x, gain, narrow_normed, 1, hidden_size, m.epsilon);
    copy_as(narrow_normed, m.normed);
}

void activate(const Model& m) {
    if (own.swiglu == nullptr) return apply(m, 2 * mlp_size, Activate{m.activated});
    apply(m, 2 * mlp_size, Separate{gates, ups});
    CUDA_CHECK(own.swiglu(gates, ups, m.activated, mlp_size, nullptr));
}

void quantize(const bf16* weights, int rows, int columns) {
    if (own.quantize == nullptr) return;
    Quantized& small = quantized[weights];
    CUDA_CHECK(cudaMalloc(&small.weights, size_t(rows) * columns));
    CUDA_CHECK(cudaMalloc(&small.scales, rows * sizeof(float)));
    own.quantize(weights, small.weights, small.scales, rows, columns);
}

}  // namespace

void prepare(Model& m, void* const* exercises) {
    std::memcpy(&own, static_cast<const void*>(exercises), sizeof own);
    for (bf16** array : {&narrow_x, &narrow_update, &narrow_normed})
        CUDA_CHECK(cudaMalloc(array, hidden_size * sizeof(bf16)));
    for (float** array : {&gates, &ups}) CUDA_CHECK(cudaMalloc(array, mlp_size * sizeof(float)));
    quantize(m.classifier, m.vocabulary_rows(), hidden_size);
    for (const Layer& layer : m.stack) {
        quantize(layer.qkv, qkv_size, hidden_size);
        quantize(layer.projection, hidden_size, query_size);
        quantize(layer.gate_up, 2 * mlp_size, hidden_size);
        quantize(layer.down, hidden_size, mlp_size);
    }
}

// The learner's launches go into the default stream, which takes turns with the lesson's.
void run_forward(Model& m, int position, bool wants_logits) {
    launch(embed, (hidden_size + 255) / 256, 256, m.embedding, m.tokens, position, m.x);
    for (const Layer& layer : m.stack) {
        add_and_norm(m, &layer != m.stack.data(), layer.attention_gain);
        times<hidden_size>(layer.qkv, qkv_size, m.normed, m.product);
        apply(m, qkv_size, StoreQkv{m.queries, layer.cache, m.frequencies, position});
        launch(attend, query_heads, 32 * attend_warps, m.queries, layer.cache, position,
               m.attended);
        times<query_size>(layer.projection, hidden_size, m.attended, m.product);
        add_and_norm(m, true, layer.mlp_gain);
        times<hidden_size>(layer.gate_up, 2 * mlp_size, m.normed, m.product);
        activate(m);
        times<mlp_size>(layer.down, hidden_size, m.activated, m.product);
    }
    if (!wants_logits) return;
    add_and_norm(m, true, m.final_gain);
    times<hidden_size>(m.classifier, m.vocabulary_rows(), m.normed, m.logits);
    launch(choose, 1, 1024, m.logits, m.vocabulary, m.tokens, position);
}
