// The memory that the runtime knows of: one region for each allocation or device variable.
//
// Regions lie far apart in a part of the address space that nothing else uses. An address that
// misses its array, even by gigabytes, therefore still tells which array was meant.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/context.h"
#include "core/report.h"
#include "emulator/atomics.h"
#include "emulator/inspect.h"

namespace cuda_emulator {

enum class Origin { Runtime, Registered, Variable, KernelHeap };

struct Access {
    enum Kind : std::uint8_t { Read, Write, Count, Converge };  // The last two are atomic.
    const void* address = nullptr;
    size_t bytes = 0;
    Kind kind = Read;
    const void* caller = nullptr;
    bool is_volatile = false;
    Operand operand = {};  // An atomic's.

    [[gnu::always_inline]] bool writes() const { return kind != Read; }
    const char* verb() const { return kind == Read ? "read" : kind == Write ? "wrote" : "updated"; }
};

struct Region {
    char* base = nullptr;
    size_t usable = 0;              // `size`, or 0 once freed.
    std::uint64_t block = 0;        // The serial number of the last block to touch it.
    size_t id = 0;                  // Regions count from 0, and are never deleted.
    size_t size = 0, capacity = 0;  // They differ only for dynamic shared memory.
    Space space = Space::Device;
    Origin origin = Origin::Runtime;
    bool freed = false;
    bool stream_ordered = false;  // From cudaMallocAsync.
    bool constant = false;        // A __constant__ variable.
    bool address_given = false;   // A variable's, by cudaGetSymbolAddress.
    bool sealed = false;          // Its pages fault when touched.
    bool settled = false;         // No observer wants to hear of the host's accesses.
    Site allocated_at = nullptr, freed_at = nullptr;
    const char* name = nullptr;
    size_t pitch = 0;               // From one row to the next, if the runtime chose that.
    const void* initial = nullptr;  // A variable's first value.
    Element element;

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
// Spans all host memory that has been registered, so that other accesses need no lock.
extern volatile std::uintptr_t registered_begin, registered_end;

[[gnu::always_inline]] inline bool in_arena(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer) - arena_begin < arena_size;
}

[[gnu::always_inline]] inline bool may_be_registered(const void* pointer) {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    return address < registered_end && address >= registered_begin;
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
Region& register_host(void* pointer, size_t bytes);
void release(Region& region, Site site);
std::vector<Region*> live_regions();
extern std::set<Region*> host_regions;  // The live ones that the host can touch.
extern Region* dynamic_shared;          // Null until a program declares it.
Site declaration_of(const char* dynamic_shared_name);
// The __device__ or __constant__ variable of which a program gave the address, if any.
Region* find_variable(const void* symbol);
void reset_variables();
size_t device_bytes_in_use();

// For an observer's own records. Release them with free.
std::uint64_t* zeroed_words(size_t count);

// Whether a stray access lands in the mapped padding around a region, and so can go ahead.
bool in_padding(const Region& region, const void* pointer, size_t bytes);

// Device memory faults while nothing is queued, to catch the host in code that has no hooks.
// Work unseals each region that it touches.
void unseal(Region& region);
void seal_all(bool large_too = false);
void seal(Region& region);
// Whether a fault in this region came from a host's loop that ran with no hooks, and may go on.
bool excuse_fault(Region& region);

// Words for diagnoses.
std::string describe(const Region& region, size_t fallback_element_size = 1);
std::string describe_element(const Region& region, const void* pointer, size_t bytes);
// "thread 3 of block 0 wrote element 3 of an array of 2 floats".
std::string describe_access(const Region& region, const Access& access);
Note allocation_note(const Region& region);
Note freeing_note(const Region& region);

}  // namespace cuda_emulator
