// swapcontext makes a system call, and longjmp upsets the prediction of every return that follows.
// So a switch is written out: push what a call must preserve, change stacks, and pop.
#include "platform/fibers.h"

#include <sys/mman.h>

#include "core/context.h"

#define SWITCH ".text; .globl cuda_emulator_switch_fiber; cuda_emulator_switch_fiber:\n"
#if defined(__x86_64__)
constexpr int saved_words = 8, return_word = 6;
__asm__(SWITCH
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov (%rsi), %rsp; mov %rsi, %rdi\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
#elif defined(__aarch64__)
constexpr int saved_words = 20, return_word = 11;
#define PAIRS(op)                                                                       \
    op " x19, x20, [sp]; " op " x21, x22, [sp, 16]; " op " x23, x24, [sp, 32]; " op     \
       " x25, x26, [sp, 48]; " op " x27, x28, [sp, 64]; " op " x29, x30, [sp, 80]; " op \
       " d8, d9, [sp, 96]; " op " d10, d11, [sp, 112]; " op " d12, d13, [sp, 128]; " op \
       " d14, d15, [sp, 144]\n"
__asm__(SWITCH "sub sp, sp, 160\n" PAIRS("stp") "mov x2, sp; str x2, [x0]; ldr x2, [x1]; mov sp, x2; mov x0, x1\n" PAIRS("ldp") "add sp, sp, 160; ret");
#else
#error "The emulator runs on x86-64 and arm64."
#endif

cuda_emulator::Fiber* cuda_emulator::make_fiber(void (*entry)(Fiber&)) {
    void* memory = mmap(nullptr, Fiber::stack_size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED) out_of_host_memory();
    mprotect(memory, size_t{64} << 10, PROT_NONE);
    static size_t stagger = 0;  // Stacks that all began at a page's end would share a cache set.
    stagger = (stagger + 448) % 32768;
    char* stack = static_cast<char*>(memory);
    void** saved = reinterpret_cast<void**>(stack + Fiber::stack_size - stagger) - saved_words;
    saved[return_word] = reinterpret_cast<void*>(entry);
    return new Fiber{saved, stack};
}
