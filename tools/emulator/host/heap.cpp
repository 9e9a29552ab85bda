// Takes the place of malloc and free. That finds runtime memory given to `free` or `delete`, and
// tells a copy how large a host array is.
#include "host/heap.h"

#include "machine/memory.h"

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

// Runs `action` on a pointer's entry.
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

void free_region(void* pointer) {
    const Locked locked;
    if (const Region* region = find_region(pointer)) refuse_to_free(*region);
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

void* malloc(size_t bytes) noexcept { return cuda_emulator::remember(__libc_malloc(bytes), bytes); }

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
