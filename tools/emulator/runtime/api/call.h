// The frame around every runtime call: the lock, the error state, and refusals.
#pragma once

#include "core/faults.h"
#include "core/observer.h"
#include "emulator/api.h"

namespace cuda_emulator {

class Call {
public:
    // `site` is where to report refusals, if not at the caller.
    explicit Call(const char* name, Site site = nullptr);

    const char* name() const { return name_; }
    // Makes `status`, or a kernel's fault if there was one, the call's result and the last error.
    static cudaError_t finish(cudaError_t status);

    // Diagnoses the call. `problem` follows its name: "cudaFree" + " was given ...".
    cudaError_t refuse(cudaError_t status, const char* kind, const std::string& problem,
                       const std::string& advice = "", std::vector<Note> notes = {}) const;
    cudaError_t refuse_value(const std::string& problem) const {
        return refuse(cudaErrorInvalidValue, "bad-argument", problem);
    }
    cudaError_t refuse_stream() const;

    // Gives the caller a result through its pointer.
    template <class T, class Value>
    cudaError_t answer(T* out, Value value) const {
        if (out == nullptr) return refuse_null();
        *out = value;
        return cudaSuccess;
    }
    cudaError_t refuse_null() const;

private:
    bool from_kernel_ = mode == Mode::Kernel;
    Locked locked_;
    const char* name_;
    Site site_;
};

template <class Body>
cudaError_t runtime_call(const char* name, Body body, Site site = nullptr) {
    const Call call(name, site);
    return Call::finish(sticky_error != cudaSuccess ? sticky_error : body(call));
}

}  // namespace cuda_emulator
