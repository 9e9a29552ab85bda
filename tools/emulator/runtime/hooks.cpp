// The functions that g++ calls, under -fsanitize=thread,alignment, around a program's accesses.
#include "hooks.h"

using cuda_emulator::Access;
using cuda_emulator::on_access;

#define ACCESS_HOOK(name, bytes, kind)                                        \
    void __tsan_##name(const void* address) {                                 \
        on_access(address, bytes, Access::kind, __builtin_return_address(0)); \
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

// What g++ passes to the alignment check.
struct TypeMismatch {
    const char* file;
    std::uint32_t line, column;
    const struct Type {
        std::uint16_t kind, info;
        char name[1];
    }* type;
    unsigned char log_alignment;
};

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
    on_access(address, bytes, Access::Read, __builtin_return_address(0));
}
void __tsan_write_range(const void* address, size_t bytes) {
    on_access(address, bytes, Access::Write, __builtin_return_address(0));
}
void __tsan_vptr_update(const void* address, void*) {
    on_access(address, sizeof(void*), Access::Write, __builtin_return_address(0));
}
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}
void __tsan_init() {}

void __ubsan_handle_type_mismatch_v1(const TypeMismatch* data, const void* address) {
    if (cuda_emulator::mode != cuda_emulator::Mode::Kernel) return;
    cuda_emulator::report_misaligned(address, size_t{1} << data->log_alignment, data->type->name);
}

}  // extern "C"
