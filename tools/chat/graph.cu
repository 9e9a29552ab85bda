// The chat on lesson 31's kernels. The command puts one of that lesson's steps on the include path.
#include <utility>

#include "forward.cuh"
#include "tools/chat/session.cuh"

static cudaGraphExec_t whole = nullptr, without_logits = nullptr;

// Of a prompt, only the last token's logits matter. The others take a vocabulary of two.
void prepare(Model& model, void* const*) {
    whole = capture_forward(model);
    const int vocabulary = std::exchange(model.vocabulary, 2);
    without_logits = capture_forward(model);
    model.vocabulary = vocabulary;
}

void run_forward(Model& model, int position, bool wants_logits) {
    CUDA_CHECK(cudaMemcpy(model.position, &position, sizeof position, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaGraphLaunch(wants_logits ? whole : without_logits, cudaStreamPerThread));
}
