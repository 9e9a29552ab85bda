// What `./course chat` calls, through ctypes. The file that includes this supplies the kernels.
#pragma once

#include "common/memory.cuh"
#include "common/model.cuh"

// Makes ready to read tokens. The addresses of the learner's functions are in `exercises`.
void prepare(Model& model, void* const* exercises);
// Reads the token at this position, and appends the likeliest next one, if that is wanted.
void run_forward(Model& model, int position, bool wants_logits);

// It lasts as long as the process.
static Model* the_model = nullptr;

template <class T>
T* uploaded(const T* values, size_t count) {
    T* on_gpu = nullptr;
    CUDA_CHECK(cudaMalloc(&on_gpu, count * sizeof(T)));
    CUDA_CHECK(cudaMemcpy(on_gpu, values, count * sizeof(T), cudaMemcpyHostToDevice));
    return on_gpu;
}

extern "C" {

void find_room(double* device_bytes, double* host_bytes) {
    *device_bytes = free_device_bytes();
    *host_bytes = free_host_bytes();
}

void open_model(const ModelConfig* config, const __nv_bfloat16* weights, const float* frequencies,
                void* const* exercises) {
    the_model = new Model(*config, uploaded(weights, config->weights()),
                          uploaded(frequencies, head_size / 2));
    prepare(*the_model, exercises);
    CUDA_CHECK(cudaDeviceSynchronize());
}

// Gives the likeliest next token, or if that is not wanted, -1.
int read_token(int token, int position, bool wants_next) {
    Model& model = *the_model;
    CUDA_CHECK(cudaMemcpy(model.tokens + position, &token, sizeof token, cudaMemcpyHostToDevice));
    run_forward(model, position, wants_next);
    CUDA_CHECK(
        cudaMemcpy(&token, model.tokens + position + 1, sizeof token, cudaMemcpyDeviceToHost));
    return wants_next ? token : -1;
}

void fetch_logits(float* logits) {
    CUDA_CHECK(cudaMemcpy(logits, the_model->logits, the_model->vocabulary * sizeof(float),
                          cudaMemcpyDeviceToHost));
}

}  // extern "C"
