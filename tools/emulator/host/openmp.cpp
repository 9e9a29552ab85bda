// Clang's calls for OpenMP, on top of g++'s library. They serve parallel regions, loops,
// reductions, barriers, and critical, master and single sections.
#include <omp.h>

#include <algorithm>
#include <cstdarg>
#include <mutex>

#include "machine/context.h"

extern "C" {
void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
void GOMP_barrier();
bool GOMP_single_start();
bool GOMP_loop_dynamic_start(long start, long end, long step, long chunk, long* first, long* last);
bool GOMP_loop_dynamic_next(long* first, long* last);
void GOMP_loop_end_nowait();
}

namespace cuda_emulator {
namespace {

constexpr size_t most_captures = 64;
constinit thread_local int threads_wanted = 0;
std::recursive_mutex critical_section;

// The threads of a team take turns in the emulator, but would not on a GPU's host. So each keeps
// its own time, and the team ends when the last of them would.
struct Team {
    void (*body)();
    double shift, ended_at = 0;
    void* captures[most_captures] = {};
};

void run_member(void* given) {
    Team& team = *static_cast<Team*>(given);
    double own = team.shift, *outer = std::exchange(clock_shift, &own);
    int number = omp_get_thread_num();
    [&]<size_t... i>(std::index_sequence<i...>) {
        reinterpret_cast<void (*)(int*, int*, decltype((void(i), +given))...)>(team.body)(
            &number, &number, team.captures[i]...);
    }(std::make_index_sequence<most_captures>());
    if (own != team.shift) {
        const Locked locked;
        team.ended_at = std::max(team.ended_at, host_microseconds());
    }
    clock_shift = outer;
}

// Clang's loops count from 0 by 1, and include their upper bound.
template <class T>
void share_out(int schedule, int* is_last, T* lower, T* upper, T* stride, T chunk) {
    const T count = std::max<T>(*upper + 1, 1), threads = omp_get_num_threads(),
            own = omp_get_thread_num();
    if ((schedule & 255) != 33) chunk = (count + threads - 1) / threads;
    *lower = own * chunk, *upper = *lower + chunk - 1, *stride = threads * chunk;
    *is_last = int{(count - 1) / chunk % threads == own};
}

struct DynamicLoop {
    long count, chunk;
    bool has_begun;
};
constinit thread_local DynamicLoop dynamic_loop = {};

template <class T>
int next_chunk(int* is_last, T* lower, T* upper) {
    long first = 0, end = 0;
    const bool found =
        std::exchange(dynamic_loop.has_begun, true)
            ? GOMP_loop_dynamic_next(&first, &end)
            : GOMP_loop_dynamic_start(0, dynamic_loop.count, 1, std::max(dynamic_loop.chunk, 1L),
                                      &first, &end);
    if (!found) GOMP_loop_end_nowait();
    *lower = T(first), *upper = T(end - 1),
    *is_last = found ? int{end == dynamic_loop.count} : *is_last;
    return int{found};
}

}  // namespace
}  // namespace cuda_emulator

#define LOOPS(suffix, T)                                                                   \
    void __kmpc_for_static_init_##suffix(void*, int, int schedule, int* is_last, T* lower, \
                                         T* upper, T* stride, T, T chunk) {                \
        share_out(schedule, is_last, lower, upper, stride, chunk);                         \
    }                                                                                      \
    void __kmpc_dispatch_init_##suffix(void*, int, int, T, T upper, T, T chunk) {          \
        dynamic_loop = {long(upper) + 1, long(chunk), false};                              \
    }                                                                                      \
    int __kmpc_dispatch_next_##suffix(void*, int, int* is_last, T* lower, T* upper) {      \
        return next_chunk(is_last, lower, upper);                                          \
    }

using namespace cuda_emulator;

extern "C" {

void __kmpc_fork_call(void*, int count, void (*body)(), ...) {
    Team team{body, *clock_shift};
    va_list captures;
    va_start(captures, body);
    for (int i = 0; i < count; ++i) team.captures[i % most_captures] = va_arg(captures, void*);
    va_end(captures);
    GOMP_parallel(run_member, &team, std::exchange(threads_wanted, 0), 0);
    if (team.ended_at == 0 || !clock_pauses) return;
    const Locked locked;
    *clock_shift += team.ended_at - host_microseconds();
}

LOOPS(4, int)
LOOPS(4u, unsigned)
LOOPS(8, long)
LOOPS(8u, unsigned long)

int __kmpc_global_thread_num() { return omp_get_thread_num(); }
void __kmpc_push_num_threads(void*, int, int threads) { threads_wanted = threads; }
void __kmpc_barrier() { GOMP_barrier(); }
int __kmpc_master() { return int{omp_get_thread_num() == 0}; }
int __kmpc_single() { return int{GOMP_single_start()}; }
void __kmpc_critical() { critical_section.lock(); }
void __kmpc_end_critical() { critical_section.unlock(); }
int __kmpc_reduce_nowait() { return critical_section.lock(), 1; }
int __kmpc_reduce() { return critical_section.lock(), 1; }
void __kmpc_end_reduce_nowait() { critical_section.unlock(); }
void __kmpc_end_reduce() { critical_section.unlock(), GOMP_barrier(); }
void __kmpc_flush() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __kmpc_end_serialized_parallel() { threads_wanted = 0; }
void __kmpc_serialized_parallel() {}
void __kmpc_for_static_fini() {}
void __kmpc_dispatch_deinit() {}
void __kmpc_end_master() {}
void __kmpc_end_single() {}

}  // extern "C"
