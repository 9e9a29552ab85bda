// The functions that g++ calls, under -fsanitize=thread, around a program's accesses.
#include "platform/hooks.h"

#include "core/access.h"
#include "emulator/atomics.h"
#include "observers/all.h"

using namespace cuda_emulator;

namespace {

[[gnu::noinline]] void tell(const void* address, size_t bytes, Access::Kind kind,
                            const void* caller, Region* region, size_t settled) {
    const Access access{address, bytes, kind, caller};
    if (region == nullptr) region = look_at(access);
    const InMode runtime(Mode::Runtime);
    if (region != nullptr) all_observers.tell(settled, *region, region->offset(address), access);
}

[[gnu::always_inline]] inline void on_access(const Access& access) {
    Region* region = mode == Mode::Kernel ? plain_region(access) : nullptr;
    const size_t settled =
        region != nullptr ? all_observers.settle(*region, region->offset(access.address), access)
                          : 0;
    if (region != nullptr ? settled != std::size(all_observers.list) : needs_a_look(access.address))
        tell(access.address, access.bytes, access.kind, access.caller, region, settled);
}

}  // namespace

void cuda_emulator::on_range(const void* address, size_t bytes, Access::Kind kind,
                             const void* caller) {
    if (bytes != 0) on_access({address, bytes, kind, caller});
}

void cuda_emulator::atomic_access(const void* address, size_t bytes, Atomic kind,
                                  const void* caller) {
    if (mode != Mode::Kernel) return;
    on_range(address, bytes, kind == Atomic::Count ? Access::Count : Access::Converge, caller);
    const InMode runtime(Mode::Runtime);
    announce(&Observer::used_atomic);
    if (kind == Atomic::Exchange) announce(&Observer::fenced);
}

void __threadfence() {
    const InMode runtime(Mode::Runtime);
    announce(&Observer::fenced);
}

#define ACCESS_HOOK(name, bytes, kind)                                          \
    [[gnu::flatten]] void __tsan_##name(const void* address) {                  \
        on_access({address, bytes, Access::kind, __builtin_return_address(0)}); \
    }
#define ACCESS_HOOKS(bytes)               \
    ACCESS_HOOK(read##bytes, bytes, Read) \
    ACCESS_HOOK(write##bytes, bytes, Write)

// The host's own atomics are not checked, but they have to work.
#define ATOMIC_UPDATE(bits, name, builtin)                                             \
    std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* at,          \
                                                     std::uint##bits##_t value, int) { \
        return builtin(at, value, __ATOMIC_SEQ_CST);                                   \
    }
#define ATOMIC_EXCHANGE(bits, name)                                                           \
    bool __tsan_atomic##bits##_##name(std::uint##bits##_t* at, std::uint##bits##_t* expected, \
                                      std::uint##bits##_t value, int, int) {                  \
        return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST,      \
                                           __ATOMIC_SEQ_CST);                                 \
    }
#define ATOMIC_HOOKS(bits)                                                                      \
    std::uint##bits##_t __tsan_atomic##bits##_load(const std::uint##bits##_t* at, int) {        \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                           \
    }                                                                                           \
    void __tsan_atomic##bits##_store(std::uint##bits##_t* at, std::uint##bits##_t value, int) { \
        __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                          \
    }                                                                                           \
    ATOMIC_UPDATE(bits, exchange, __atomic_exchange_n)                                          \
    ATOMIC_UPDATE(bits, fetch_add, __atomic_fetch_add)                                          \
    ATOMIC_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                          \
    ATOMIC_UPDATE(bits, fetch_and, __atomic_fetch_and)                                          \
    ATOMIC_UPDATE(bits, fetch_or, __atomic_fetch_or)                                            \
    ATOMIC_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                          \
    ATOMIC_UPDATE(bits, fetch_nand, __atomic_fetch_nand)                                        \
    ATOMIC_EXCHANGE(bits, compare_exchange_strong)                                              \
    ATOMIC_EXCHANGE(bits, compare_exchange_weak)

extern "C" {

ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)
ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)

void __tsan_read_range(const void* address, size_t bytes) {
    on_range(address, bytes, Access::Read, __builtin_return_address(0));
}
void __tsan_write_range(const void* address, size_t bytes) {
    on_range(address, bytes, Access::Write, __builtin_return_address(0));
}
void __tsan_vptr_update(const void* address, void*) {
    on_range(address, sizeof(void*), Access::Write, __builtin_return_address(0));
}
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}
void __tsan_init() {}

}  // extern "C"
