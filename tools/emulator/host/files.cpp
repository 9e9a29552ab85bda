// A system call fails on a protected page, so reads and writes of files first open their buffers.
#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>

#include "machine/pages.h"

// These come before the C library's own, also for the C++ library's streams.
#define INTERPOSE(Result, name, parameters, arguments, touch)                                \
    extern "C" Result name parameters {                                                      \
        using namespace cuda_emulator;                                                       \
        static const auto real = reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name)); \
        touch;                                                                               \
        return real arguments;                                                               \
    }
// clang-format off
INTERPOSE(ssize_t, read, (int f, void* to, size_t n), (f, to, n), before_system_call(to, n, Access::Write))
INTERPOSE(ssize_t, write, (int f, const void* from, size_t n), (f, from, n), before_system_call(from, n, Access::Read))
INTERPOSE(ssize_t, pread, (int f, void* to, size_t n, off_t at), (f, to, n, at), before_system_call(to, n, Access::Write))
INTERPOSE(ssize_t, pwrite, (int f, const void* from, size_t n, off_t at), (f, from, n, at), before_system_call(from, n, Access::Read))
INTERPOSE(size_t, fread, (void* to, size_t m, size_t n, FILE* f), (to, m, n, f), before_system_call(to, m * n, Access::Write))
INTERPOSE(size_t, fwrite, (const void* from, size_t m, size_t n, FILE* f), (from, m, n, f), before_system_call(from, m * n, Access::Read))
INTERPOSE(ssize_t, writev, (int f, const iovec* parts, int n), (f, parts, n), for (int i = 0; i < n; ++i) before_system_call(parts[i].iov_base, parts[i].iov_len, Access::Read))
// clang-format on
