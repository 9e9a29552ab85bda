// The memory that the runtime knows of: one region for each allocation or device variable.
//
// Regions lie far apart in a part of the address space that nothing else uses. An address that
// misses its array, even by gigabytes, therefore still tells which array was meant.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "emulator/element.h"
#include "emulator/inspect.h"
#include "machine/context.h"
#include "machine/report.h"

namespace cuda_emulator {

enum class Origin { Runtime, Registered, Variable, KernelHeap };

struct Access {
    enum Kind : std::uint8_t { Read, Write, Count, Converge };  // The last two are atomic.
    const void* address = nullptr;
    size_t bytes = 0;
    Kind kind = Read;
    const void* code = nullptr;  // An Instruction, or else the host's own.

    [[gnu::always_inline]] bool writes() const { return kind != Read; }
    const char* verb() const { return kind == Read ? "read" : kind == Write ? "wrote" : "updated"; }
};

struct Region {
    char* base = nullptr;           // Its address in the program,
    char* data = nullptr;           // and its bytes. The host faults on any `base` but its own.
    size_t usable = 0;              // `size`, or 0 once freed.
    std::uint64_t block = 0;        // The serial number of the last block to touch it.
    size_t id = 0;                  // Regions count from 0, and are never deleted.
    size_t size = 0, capacity = 0;  // They differ only for dynamic shared memory.
    Space space = Space::Device;
    Origin origin = Origin::Runtime;
    bool freed = false;
    bool stream_ordered = false;  // From cudaMallocAsync.
    bool constant = false;        // A __constant__ variable.
    Site allocated_at = nullptr, freed_at = nullptr;
    const char* name = nullptr;
    size_t pitch = 0;  // From one row to the next, if the runtime chose that.
    Element element = {};

    void resize(size_t bytes) { size = usable = bytes; }
    [[gnu::always_inline]] size_t offset(const void* pointer) const {
        return address_of(pointer) - address_of(base);
    }
    [[gnu::always_inline]] bool holds(const void* pointer, size_t bytes) const {
        return offset(pointer) <= usable && bytes <= usable - offset(pointer);
    }
    bool host_can_touch() const { return space == Space::Pinned || space == Space::Managed; }
};

constexpr std::uintptr_t arena_begin = std::uintptr_t{1} << 44,
                         arena_size = std::uintptr_t{1} << 46;
constexpr unsigned granule_shift = 28;
constexpr size_t usual_shared_bytes = size_t{48} << 10;
constexpr size_t most_shared_bytes = size_t{227} << 10;  // For a kernel that asks.
extern Region* granule_owners[arena_size >> granule_shift];

[[gnu::always_inline]] inline bool in_arena(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer) - arena_begin < arena_size;
}

// The region, live or freed, that an address is in or near. It knows no pooled region.
[[gnu::always_inline]] inline Region* arena_region(const void* pointer) {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(pointer) - arena_begin;
    return offset < arena_size ? granule_owners[offset >> granule_shift] : nullptr;
}

// The same for any region, and also host memory that cudaHostRegister has pinned. Null for pageable
// memory.
Region* find_region(const void* pointer);
Space space_of(const void* pointer);

// Null when the memory is not to be had.
Region* allocate(size_t bytes, Space space, Origin origin);
Region* allocate_on_heap(size_t bytes);
// Makes a region of the host's own memory.
Region& adopt(void* pointer, size_t bytes, Space space, Origin origin);
// Diagnoses a `free` or `delete` that was given it.
void refuse_to_free(const Region& region);
void release(Region& region, Site site);
std::vector<Region*> live_regions();
extern std::vector<Region*> managed_variables;
extern Region* dynamic_shared;  // Null until a program declares it.
// Inline PTX keeps only the low 32 bits of an address in shared memory. This restores the rest.
std::uint64_t shared_address(std::uint32_t low_bits);
size_t device_bytes_in_use();

// For an observer's own records. Release them with free.
std::uint64_t* zeroed_words(size_t count);

// Whether a stray access is so near its region that a GPU would not notice it.
bool is_near_miss(const Region& region, const void* pointer, size_t bytes);

// Words for diagnoses.
std::string type_name(Element element);
std::string describe(const Region& region, size_t fallback_element_size = 1);
std::string describe_element(const Region& region, const void* pointer, size_t bytes);
// "thread 3 of block 0 wrote element 3 of an array of 2 floats".
std::string describe_access(const Region& region, const Access& access);
Note allocation_note(const Region& region);
Note freeing_note(const Region& region);

}  // namespace cuda_emulator
