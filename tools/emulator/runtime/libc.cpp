// Stand-ins for the library functions in wrapped.txt, which have no hooks of their own. The linker
// sends a call of `f` to `__wrap_f`, and `__real_f` is the original.
#include <sys/time.h>

#include <cstdarg>
#include <cstdio>
#include <ctime>

#include "hooks.h"

using namespace cuda_emulator;

namespace {

// A GPU's buffer for printf is of a fixed size too.
constexpr size_t most_printed_by_a_launch = size_t{8} << 20;

[[gnu::always_inline]] inline void on_range(const void* address, size_t bytes, Access::Kind kind) {
    if (bytes != 0) on_access(address, bytes, kind, __builtin_return_address(0));
}

}  // namespace

#define COPY_WRAPPER(name)                                          \
    void* __real_##name(void* to, const void* from, size_t bytes);  \
    void* __wrap_##name(void* to, const void* from, size_t bytes) { \
        on_range(from, bytes, Access::Read);                        \
        on_range(to, bytes, Access::Write);                         \
        return __real_##name(to, from, bytes);                      \
    }

#define CLOCK_WRAPPER(Result, name, parameters, arguments) \
    Result __real_##name parameters;                       \
    Result __wrap_##name parameters {                      \
        note_clock_read();                                 \
        return __real_##name arguments;                    \
    }

extern "C" {

COPY_WRAPPER(memcpy)
COPY_WRAPPER(memmove)

void* __real_memset(void* to, int value, size_t bytes);
void* __wrap_memset(void* to, int value, size_t bytes) {
    on_range(to, bytes, Access::Write);
    return __real_memset(to, value, bytes);
}

int __real_memcmp(const void* left, const void* right, size_t bytes);
int __wrap_memcmp(const void* left, const void* right, size_t bytes) {
    on_range(left, bytes, Access::Read);
    on_range(right, bytes, Access::Read);
    return __real_memcmp(left, right, bytes);
}

size_t __real_fread(void* to, size_t size, size_t count, FILE* file);
size_t __wrap_fread(void* to, size_t size, size_t count, FILE* file) {
    on_range(to, size * count, Access::Write);
    return __real_fread(to, size, count, file);
}

size_t __real_fwrite(const void* from, size_t size, size_t count, FILE* file);
size_t __wrap_fwrite(const void* from, size_t size, size_t count, FILE* file) {
    on_range(from, size * count, Access::Read);
    return __real_fwrite(from, size, count, file);
}

int __wrap_printf(const char* format, ...) {
    const bool in_kernel = mode == Mode::Kernel;
    const InMode inside(in_kernel ? Mode::Runtime : mode);
    if (in_kernel && (program_ended || running.printed_bytes > most_printed_by_a_launch)) {
        ++running.printed_bytes;
        return 0;
    }
    va_list arguments;
    va_start(arguments, format);
    const int bytes = std::vprintf(format, arguments);
    va_end(arguments);
    if (in_kernel && bytes > 0) running.printed_bytes += bytes;
    return bytes;
}

[[noreturn]] void __real___assert_fail(const char* condition, const char* file, unsigned line,
                                       const char* function);
void __wrap___assert_fail(const char* condition, const char* file, unsigned line,
                          const char* function) {
    if (mode != Mode::Kernel) __real___assert_fail(condition, file, line, function);
    mode = Mode::Runtime;
    defer_error({"crash",
                 here(),
                 describe_thread() + text(" failed the assertion `%s`", condition),
                 {{running.site, "the kernel was launched here"}}});
    abandon_launch(cudaErrorAssert);
}

CLOCK_WRAPPER(int, clock_gettime, (clockid_t clock, timespec* time), (clock, time))
CLOCK_WRAPPER(int, gettimeofday, (timeval * time, void* zone), (time, zone))
CLOCK_WRAPPER(int, timespec_get, (timespec * time, int base), (time, base))
CLOCK_WRAPPER(std::int64_t, _ZNSt6chrono3_V212steady_clock3nowEv, (), ())
CLOCK_WRAPPER(std::int64_t, _ZNSt6chrono3_V212system_clock3nowEv, (), ())

// The OpenMP library may not be linked, so this one reads the clock itself.
double __wrap_omp_get_wtime() {
    timespec now{};
    __wrap_clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

clock_t __real_clock();
clock_t __wrap_clock() {
    if (mode == Mode::Kernel) return clock64();
    note_clock_read();
    return __real_clock();
}

}  // extern "C"
