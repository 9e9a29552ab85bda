// The memory that the runtime knows of: one region for each allocation or device variable.
//
// Regions lie far apart in a part of the address space that nothing else uses. An address that
// misses its array, even by gigabytes, therefore still tells which array was meant.
#pragma once

#include <string>
#include <vector>

#include "context.h"
#include "emulator/element.h"
#include "emulator/trace.h"
#include "report.h"

namespace cuda_emulator {

enum class Origin { Runtime, Registered, Variable, KernelHeap };

// What the running launch has done with a region.
struct Use {
    std::uint64_t launch = 0, block = 0;  // Serial numbers of the last to touch it.
    size_t written_begin = ~size_t{0}, written_end = 0, written_bytes = 0, widest_write = 0;
    std::uint64_t last_writer = 0;
    bool read = false;
};

// What kernels have left in a region since the host last filled it.
struct Results {
    bool present = false;
    size_t prefix_end = 0;        // Kernels wrote from the start to here.
    size_t latest_begin = 0;      // No launch's writes began later than this.
    Site short_launch = nullptr;  // A launch that stopped short at prefix_end.
    size_t short_by_less_than = 0;
    std::string short_advice;
};

struct Region {
    char* base = nullptr;
    size_t size = 0;
    size_t usable = 0;  // `size`, or 0 once freed.
    Space space = Space::Device;
    Origin origin = Origin::Runtime;
    bool freed = false;
    bool address_given = false;  // A variable's, by cudaGetSymbolAddress.
    bool sealed = false;         // Its pages fault when touched.
    Site allocated_at = nullptr, freed_at = nullptr;
    const char* name = nullptr;
    Element element;

    std::uint32_t* cells = nullptr;  // See shadow.h.
    const void** writers = nullptr;  // For small regions: the code that last wrote each cell.
    unsigned cell_shift = 2;
    bool all_initialised = false;
    bool explained = false;  // Another diagnosis accounts for any uninitialised read of it.

    Use use;
    Results results;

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
constexpr size_t most_shared_bytes = size_t{48} << 10;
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

// The region, live or freed, that an address in the arena is in or near.
[[gnu::always_inline]] inline Region* arena_region(const void* pointer) {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(pointer) - arena_begin;
    return offset < arena_size ? granule_owners[offset >> granule_shift] : nullptr;
}

// The same, and also host memory that cudaHostRegister has pinned. Null for pageable memory.
Region* find_region(const void* pointer);
Space space_of(const void* pointer);

// Null when the memory is not to be had.
Region* allocate(size_t bytes, Space space, Origin origin);
Region& register_host(void* pointer, size_t bytes);
void release(Region& region, Site site);
const std::vector<Region*>& live_regions();
size_t device_bytes_in_use();

// Page faults take most of the time on large arrays, so ask for fewer, larger pages.
void prefer_large_pages(void* begin, size_t bytes);

// Whether a stray access lands in the mapped padding around a region, and so can go ahead.
bool in_padding(const Region& region, const void* pointer, size_t bytes);

// Device memory faults between pieces of work, to catch the host in code that has no hooks.
void unseal(Region& region);
void seal_all();

// Words for diagnoses.
std::string type_name(Element element);
std::string describe(const Region& region, size_t fallback_element_size = 1);
std::string describe_element(const Region& region, const void* pointer, size_t bytes);
Note allocation_note(const Region& region);

}  // namespace cuda_emulator
