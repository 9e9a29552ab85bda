// Stops the program at the first CUDA call that fails.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

// CUDA reports a failure only through a return value. Unchecked, a program carries on and prints
// wrong numbers, so wrap every call: CUDA_CHECK(cudaMalloc(&array, bytes));
#define CUDA_CHECK(call) exit_on_error((call), #call, __FILE__, __LINE__)

inline void exit_on_error(cudaError_t status, const char* call, const char* file, int line) {
    if (status == cudaSuccess) return;
    std::fflush(stdout);
    std::fprintf(stderr, "%s:%d: %s: %s (%s)\n", file, line, call, cudaGetErrorString(status),
                 cudaGetErrorName(status));
    std::exit(1);
}
