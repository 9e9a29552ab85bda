// Calls a function of CUDA's driver API, with no need to link to the driver's library.
#pragma once

#include <cuda.h>

#include "common/check.cuh"

// Like CUDA_CHECK(function(arguments...)).
#define DRIVER_CALL(function, ...)                                                           \
    exit_on_error(cudaError_t(driver_function<decltype(&function)>(#function)(__VA_ARGS__)), \
                  #function, __FILE__, __LINE__)

template <class Function>
Function driver_function(const char* name) {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    CUDA_CHECK(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
#else
    CUDA_CHECK(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#endif
    return reinterpret_cast<Function>(function);
}
