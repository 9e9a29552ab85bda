// Return codes, the last error, and their names.
#include <utility>

#include "api/call.h"
#include "core/ending.h"

namespace cuda_emulator {
namespace {
thread_local cudaError_t last_error = cudaSuccess;
}

Call::Call(const char* name, Site site) : name_(name), site_(site) {
    if (!from_kernel_) return;
    faults.add({"bad-argument",
                here(),
                describe_thread() + " called " + name + ", which only the host may call",
                {}});
    stop_program();
}

cudaError_t Call::finish(cudaError_t status) {
    if (sticky_error != cudaSuccess) status = sticky_error;
    if (status != cudaSuccess && status != cudaErrorNotReady) last_error = status;
    return status;
}

cudaError_t Call::refuse(cudaError_t status, const char* kind, const std::string& problem,
                         const std::string& advice, std::vector<Note> notes) const {
    const Site site = site_ != nullptr ? site_ : here();
    if (!advice.empty()) notes.push_back({site, advice});
    error({kind, site,
           text("%s %s, so it failed with %s", name_, problem.c_str(), cudaGetErrorName(status)),
           std::move(notes)});
    return status;
}

cudaError_t Call::refuse_stream() const {
    return refuse(
        cudaErrorInvalidResourceHandle, "bad-argument", "was given a stream that does not exist",
        "make a stream with cudaStreamCreate, and destroy it once, after its last use @streams");
}

cudaError_t Call::refuse_null() const {
    return refuse(
        cudaErrorInvalidValue, "bad-argument", "was given a null pointer to put its result in",
        "pass the address of your variable, with `&`, as in cudaMalloc(&pointer, bytes) @memory");
}

}  // namespace cuda_emulator

cudaError_t cudaPeekAtLastError() { return cuda_emulator::last_error; }

cudaError_t cudaGetLastError() { return std::exchange(cuda_emulator::last_error, cudaSuccess); }

const char* cudaGetErrorName(cudaError_t error) {
#define NAME_OF(name, value, text) \
    if (error == (name)) return #name;
    CUDA_EMULATOR_ERRORS(NAME_OF)
    return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
#define TEXT_OF(name, value, text) \
    if (error == (name)) return text;
    CUDA_EMULATOR_ERRORS(TEXT_OF)
    return "unrecognized error code";
}
