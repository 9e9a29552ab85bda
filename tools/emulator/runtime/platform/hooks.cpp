// The functions that g++ calls, under -fsanitize=thread, around a program's accesses.
#include "platform/hooks.h"

#include "core/access.h"
#include "emulator/atomics.h"
#include "observers/all.h"

using namespace cuda_emulator;

namespace {

// In a tiled kernel, most reads are of what another thread has just read.
struct SettledRead {
    std::uint64_t what, when;
} settled_reads[4096];
const Thread* last_writer = nullptr;  // What is settled for it may not be so for others.

[[gnu::always_inline]] inline void spread_news() {
    ++news;
    last_writer = running;
}

[[gnu::noinline]] void tell(const Access& access, Region* region, size_t settled) {
    if (mode == Mode::Kernel) spread_news();
    if (region == nullptr) region = look_at(access);
    const InMode runtime(Mode::Runtime);
    if (region != nullptr)
        all_observers.tell(settled, *region, region->offset(access.address), access);
}

[[gnu::always_inline]] inline SettledRead& entry_for(std::uintptr_t address) {
    return settled_reads[(address / 4 + (address >> 37) * 1565) % 4096];  // Spreads the arrays out.
}

[[gnu::always_inline]] inline bool is_of_interest(const void* pointer, size_t bytes,
                                                  Access::Kind kind) {
    if (mode != Mode::Kernel || !in_arena(pointer)) return needs_a_look(pointer);
    const SettledRead& read = entry_for(address_of(pointer));
    return kind != Access::Read || read.what != (address_of(pointer) | bytes << 48) ||
           read.when != news;
}

[[gnu::always_inline]] inline void on_access(const Access& access) {
    const std::uintptr_t address = address_of(access.address);
    Region* region = mode == Mode::Kernel ? plain_region(access) : nullptr;
    const size_t settled =
        region != nullptr ? all_observers.settle(*region, region->offset(access.address), access)
                          : 0;
    if (settled != std::size(all_observers.list))
        return tell({access.address, access.bytes, access.kind, access.caller, access.is_volatile,
                     access.operand},
                    region, settled);
    if (access.writes()) return spread_news();
    if (running != last_writer) entry_for(address) = {address | access.bytes << 48, news};
}

// Apart from the hook, so that the hook itself saves no registers.
template <size_t bytes, Access::Kind kind>
[[gnu::noinline, gnu::flatten]] void on_sized_access(const void* address, const void* caller,
                                                     bool is_volatile) {
    on_access({address, bytes, kind, caller, is_volatile});
}

}  // namespace

void cuda_emulator::on_range(const void* address, size_t bytes, Access::Kind kind,
                             const void* caller) {
    if (bytes != 0 && is_of_interest(address, bytes, kind))
        on_access({address, bytes, kind, caller});
}

void cuda_emulator::atomic_access(const void* address, size_t bytes, Atomic kind, Operand operand,
                                  const void* caller) {
    if (mode != Mode::Kernel) return;
    const Access access{address, bytes, kind == Atomic::Count ? Access::Count : Access::Converge,
                        caller,  false, operand};
    if (is_of_interest(address, bytes, access.kind)) on_access(access);
    const InMode runtime(Mode::Runtime);
    announce(&Observer::used_atomic);
    if (kind == Atomic::Exchange) announce(&Observer::fenced);
}

void __threadfence() {
    const InMode runtime(Mode::Runtime);
    announce(&Observer::fenced);
}

#define ACCESS_HOOK(name, bytes, kind, is_volatile)                                    \
    void __tsan_##name(const void* address) {                                          \
        if (is_of_interest(address, bytes, Access::kind))                              \
            on_sized_access<bytes, Access::kind>(address, __builtin_return_address(0), \
                                                 is_volatile);                         \
    }
#define ACCESS_HOOKS(bytes)                              \
    ACCESS_HOOK(read##bytes, bytes, Read, false)         \
    ACCESS_HOOK(write##bytes, bytes, Write, false)       \
    ACCESS_HOOK(volatile_read##bytes, bytes, Read, true) \
    ACCESS_HOOK(volatile_write##bytes, bytes, Write, true)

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
