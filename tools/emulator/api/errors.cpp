// Return codes, the last error, and their names.
#include "api/call.h"

namespace cuda_emulator {
namespace {
thread_local cudaError_t last_error = cudaSuccess;
}

cudaError_t Call::finish(cudaError_t status) {
    if (sticky_error != cudaSuccess) status = sticky_error;
    if (status != cudaSuccess && status != cudaErrorNotReady) last_error = status;
    return status;
}

void refuse(const char* kind, const std::string& problem, const std::string& advice,
            std::vector<Note> notes, cudaError_t status) {
    Report report(
        kind,
        text("%s %s, so it failed with %s", call_name(), problem.c_str(), cudaGetErrorName(status)),
        Call::current->site);
    report.notes = std::move(notes);
    error(advice.empty() ? report : report.advise(advice));
    throw status;
}

void check_flags(unsigned flags, unsigned known) {
    if ((flags & ~known) != 0) refuse("bad-argument", "was given unknown flags");
}

Stream& stream_of(cudaStream_t handle) {
    if (Stream* stream = find_stream(handle)) return *stream;
    refuse("bad-argument", "was given a stream that does not exist",
           "make a stream with cudaStreamCreate, and destroy it once, after its last use @streams",
           {}, cudaErrorInvalidResourceHandle);
}

void check_result_pointer(const void* pointer) {
    if (pointer != nullptr) return;
    refuse(
        "bad-argument", "was given a null pointer to put its result in",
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
