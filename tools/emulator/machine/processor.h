// What a signal's context means on x86-64, and on arm64.
#pragma once

#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <atomic>
#include <cstdint>
#include <utility>

namespace cuda_emulator {

inline mcontext_t& registers_in(void* context) {
    return static_cast<ucontext_t*>(context)->uc_mcontext;
}

#ifdef __x86_64__

constexpr greg_t trap_flag = 0x100;

inline void* instruction_in(void* context) {
    return reinterpret_cast<void*>(registers_in(context).gregs[REG_RIP]);
}
inline bool faulted_on_a_write(void* context) {
    return (registers_in(context).gregs[REG_ERR] & 2) != 0;
}
inline bool trap_after_instruction(void* context) {
    return registers_in(context).gregs[REG_EFL] |= trap_flag, true;
}
inline bool clear_trap(void* context, bool is_stepping) {
    return registers_in(context).gregs[REG_EFL] &= ~trap_flag, is_stepping;
}

#else  // It has no such flag, so the next instruction becomes a breakpoint for a moment.

constexpr std::uint32_t breakpoint = 0xd4200000;
inline std::atomic<std::uint32_t*> patched = nullptr;
inline std::uint32_t replaced = 0;

inline void* instruction_in(void* context) {
    return reinterpret_cast<void*>(registers_in(context).pc);
}

inline bool faulted_on_a_write(void* context) {
    const std::uint32_t word = *static_cast<std::uint32_t*>(instruction_in(context));
    const bool loads_with_sign = (word >> 26 & 15) == 14 && (word >> 23 & 1) != 0;
    return (word >> 22 & 1) == 0 && !loads_with_sign;
}

inline void patch(std::uint32_t* at, std::uint32_t word) {
    *at = word;
    __builtin___clear_cache(reinterpret_cast<char*>(at), reinterpret_cast<char*>(at + 1));
}

inline bool trap_after_instruction(void* context) {
    std::uint32_t* next = static_cast<std::uint32_t*>(instruction_in(context)) + 1;
    auto* page =
        reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(next) & -getauxval(AT_PAGESZ));
    if (patched != nullptr || mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    replaced = *next;
    patch(patched = next, breakpoint);
    return true;
}

// Another thread may meet the breakpoint first, or just after it has gone.
inline bool clear_trap(void* context, bool) {
    auto* at = static_cast<std::uint32_t*>(instruction_in(context));
    if (at == patched) patch(at, replaced), patched = nullptr;
    return *at >> 21 != breakpoint >> 21;
}

#endif

}  // namespace cuda_emulator
