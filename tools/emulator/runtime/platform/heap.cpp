// Takes the place of malloc and free. That finds runtime memory given to `free` or `delete`, lets
// kernels allocate, and tells a copy how large a host array is.
#include "core/block.h"
#include "platform/hooks.h"

extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* pointer, size_t bytes);
void __libc_free(void* pointer);
}

namespace cuda_emulator {
namespace {

// Recent blocks, by a hash of their address. A collision only loses a size.
struct HeapBlock {
    const void* pointer;
    size_t bytes;
    bool busy;
};
HeapBlock heap_blocks[4096];

// Runs `action` on a pointer's entry. Builtins lock it: malloc must not call instrumented code.
template <class Action>
void with_entry(const void* pointer, Action action) {
    HeapBlock& entry = heap_blocks[address_of(pointer) * 0x9e3779b97f4a7c15U >> 52];
    while (__atomic_test_and_set(&entry.busy, __ATOMIC_ACQUIRE)) {
    }
    action(entry);
    __atomic_clear(&entry.busy, __ATOMIC_RELEASE);
}

void* remember(void* pointer, size_t bytes) {
    with_entry(pointer, [&](HeapBlock& entry) {
        entry.pointer = pointer;
        entry.bytes = bytes;
    });
    return pointer;
}

void forget(const void* pointer) {
    with_entry(pointer, [&](HeapBlock& entry) {
        if (entry.pointer == pointer) entry.pointer = nullptr;
    });
}

void* kernel_malloc(size_t bytes) {
    const InMode runtime(Mode::Runtime);
    if (const Region* region = allocate_on_heap(std::max<size_t>(bytes, 1))) return region->base;
    static bool told = false;
    if (!std::exchange(told, true)) {
        remark({here(),
                text("a kernel's allocation of %zu bytes failed: the heap for kernels has %zu KiB; "
                     "cudaDeviceSetLimit with cudaLimitMallocHeapSize sets its size",
                     bytes, limits.heap >> 10)});
    }
    return nullptr;
}

void free_region(void* pointer) {
    const bool in_kernel = mode == Mode::Kernel;
    const Locked locked;
    Region* region = find_region(pointer);
    if (region == nullptr) return;
    if (in_kernel && region->origin == Origin::KernelHeap && !region->freed)
        return release(*region, here());
    const Site site = here();
    error(Report("bad-free",
                 "free or delete was given " + describe(*region) +
                     (region->freed ? " that was already freed" : " that CUDA allocated"),
                 site)
              .note(allocation_note(*region))
              .advise(region->space == Space::Pinned
                          ? "release pinned memory with cudaFreeHost @pinned"
                          : "release this memory once, on the host, with cudaFree @memory"));
}

}  // namespace

size_t heap_block_size(const void* pointer) {
    size_t bytes = ~size_t{0};
    with_entry(pointer, [&](const HeapBlock& entry) {
        if (entry.pointer == pointer) bytes = entry.bytes;
    });
    return bytes;
}

}  // namespace cuda_emulator

extern "C" {

void* malloc(size_t bytes) noexcept {
    using namespace cuda_emulator;
    return mode == Mode::Kernel ? kernel_malloc(bytes) : remember(__libc_malloc(bytes), bytes);
}

// In a kernel, `new` gives a null pointer and throws nothing.
#define WRAP_NEW(name)                                                          \
    void* __real_##name(size_t bytes);                                          \
    void* __wrap_##name(size_t bytes) {                                         \
        return cuda_emulator::in_kernel() ? cuda_emulator::kernel_malloc(bytes) \
                                          : __real_##name(bytes);               \
    }
WRAP_NEW(_Znwm)
WRAP_NEW(_Znam)

void* calloc(size_t count, size_t size) noexcept {
    return cuda_emulator::remember(__libc_calloc(count, size), count * size);
}

void* realloc(void* pointer, size_t bytes) noexcept {
    using namespace cuda_emulator;
    if (in_arena(pointer)) {
        free_region(pointer);
        return nullptr;
    }
    forget(pointer);
    return remember(__libc_realloc(pointer, bytes), bytes);
}

void free(void* pointer) noexcept {
    using namespace cuda_emulator;
    if (in_arena(pointer)) return free_region(pointer);
    forget(pointer);
    __libc_free(pointer);
}

}  // extern "C"
