// What clangd reads before a file, in place of the toolkit: the emulator's declarations, as CUDA.
// compile_flags.txt turns modules off, since with them clangd 14 crashes on `new` and `delete`.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#if __clang_major__ < 15  // From then on it is a keyword.
#define __noinline__
#endif

// The C library's functions may be called on either side, and so may CUDA's. The C++ library's are
// left as they are, so its headers come between the two.
#pragma clang force_cuda_host_device begin
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#pragma clang force_cuda_host_device end

#include <cmath>
#include <cstdlib>
#include <limits>
#include <new>
#include <source_location>
#include <utility>

#ifndef __cpp_lib_source_location  // Before version 15, clang has none.
namespace std {
struct source_location {
    static constexpr source_location current() { return {}; }
};
}  // namespace std
#endif

#pragma clang force_cuda_host_device begin
#include "prelude.h"
#pragma clang force_cuda_host_device end

// clang turns <<<...>>> into a call of one of these.
int cudaConfigureCall(dim3 blocks, dim3 threads, size_t shared_bytes = 0, cudaStream_t stream = {});
int __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared_bytes = 0,
                                cudaStream_t stream = {});
