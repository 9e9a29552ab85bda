#include "core/memory.h"

#include <sys/mman.h>

#include <algorithm>

#include "core/observer.h"

namespace cuda_emulator {

Region* granule_owners[arena_size >> granule_shift];
volatile std::uintptr_t registered_begin = 0, registered_end = 0;
Region* dynamic_shared = nullptr;

namespace {

constexpr size_t granules = arena_size >> granule_shift;
constexpr size_t granule_size = size_t{1} << granule_shift;
constexpr size_t padding = size_t{256} << 10;
// Changing the protection of more than this would slow every launch down.
constexpr size_t largest_sealed = size_t{32} << 20;

EMULATOR_STATE std::vector<Region*> regions;
EMULATOR_STATE std::vector<Region*> registered;
EMULATOR_STATE std::vector<Region*> unsealed;
size_t device_bytes = 0;
size_t next_granule = 0;
bool arena_wrapped = false;

size_t mapped_size(const Region& region) { return region.capacity + 2 * padding; }

bool counts_as_device(const Region& region) {
    return region.origin == Origin::Runtime && region.space != Space::Pinned;
}

// Finds a region its granules. The first regions get 64 GiB of room on each side, enough for any
// 32-bit index. Later ones get less, and in the end take the place of those freed longest ago.
char* place_in_arena(Region* region) {
    const bool roomy = !arena_wrapped && next_granule < granules / 2;
    const size_t margin = roomy ? size_t{64} << 30 : granule_size / 4;
    const size_t needed = (region->size + 2 * margin + granule_size - 1) >> granule_shift;
    size_t found = 0;
    for (size_t looked = 0; found < needed; ++looked, ++next_granule) {
        if (looked > 2 * granules) return nullptr;
        if (next_granule == granules) {
            next_granule = found = 0;
            arena_wrapped = true;
        }
        const Region* owner = granule_owners[next_granule];
        found = owner == nullptr || owner->freed ? found + 1 : 0;
    }
    const size_t first = next_granule - needed;
    char* base = reinterpret_cast<char*>(arena_begin + (first << granule_shift) + margin);
    if (mmap(base - padding, mapped_size(*region), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED) {
        return nullptr;
    }
    std::fill_n(granule_owners + first, needed, region);
    return base;
}

Region* new_region(size_t bytes, Space space, Origin origin) {
    auto* region = new Region;
    region->size = region->usable = region->capacity = bytes;
    region->space = space;
    region->origin = origin;
    region->allocated_at = here();
    return region;
}

void enter(Region* region) {
    region->id = regions.size();
    regions.push_back(region);
    announce(&Observer::allocated, *region);
}

// Page faults take most of the time on large arrays, so ask for fewer, larger pages.
void prefer_large_pages(void* begin, size_t bytes) {
    constexpr size_t large_page = size_t{2} << 20;
    const size_t skip = -address_of(begin) % large_page;
    if (bytes > 2 * large_page)
        madvise(static_cast<char*>(begin) + skip, (bytes - skip) / large_page * large_page,
                MADV_HUGEPAGE);
}

}  // namespace

Region* find_region(const void* pointer) {
    if (in_arena(pointer)) return arena_region(pointer);
    for (Region* region : registered) {
        if (region->holds(pointer, 1)) return region;
    }
    return nullptr;
}

Space space_of(const void* pointer) {
    const Region* region = find_region(pointer);
    return region != nullptr ? region->space : Space::Pageable;
}

Region* allocate(size_t bytes, Space space, Origin origin) {
    if (bytes > arena_size / 4) return nullptr;
    Region* region = new_region(bytes, space, origin);
    const size_t charge = counts_as_device(*region) ? bytes : 0;
    if (charge <= settings().memory_bytes - device_bytes) region->base = place_in_arena(region);
    if (region->base == nullptr) {
        delete region;
        return nullptr;
    }
    prefer_large_pages(region->base, bytes);
    device_bytes += charge;
    enter(region);
    unsealed.push_back(region);
    return region;
}

Region& register_host(void* pointer, size_t bytes) {
    Region* region = new_region(bytes, Space::Pinned, Origin::Registered);
    region->base = static_cast<char*>(pointer);
    enter(region);
    registered.push_back(region);
    if (registered.size() == 1 || address_of(pointer) < registered_begin)
        registered_begin = address_of(pointer);
    if (address_of(pointer) + bytes > registered_end) registered_end = address_of(pointer) + bytes;
    return *region;
}

void release(Region& region, Site site) {
    if (region.origin == Origin::Registered) {
        std::erase(registered, &region);
        if (registered.empty()) registered_end = 0;
    } else {
        munmap(region.base - padding, mapped_size(region));
    }
    if (counts_as_device(region)) device_bytes -= region.size;
    announce(&Observer::freed, region);
    region.usable = 0;
    region.freed = true;
    region.sealed = false;
    region.freed_at = site;
}

std::vector<Region*> live_regions() {
    std::vector<Region*> live = regions;
    std::erase_if(live, [](const Region* region) { return region->freed; });
    return live;
}

size_t device_bytes_in_use() { return device_bytes; }

std::uint64_t* zeroed_words(size_t count) {
    void* words = std::calloc(count, sizeof(std::uint64_t));
    if (words == nullptr) out_of_host_memory();
    prefer_large_pages(words, count * sizeof(std::uint64_t));
    return static_cast<std::uint64_t*>(words);
}

bool in_padding(const Region& region, const void* pointer, size_t bytes) {
    const size_t offset = region.offset(pointer) + padding;
    return !region.freed && region.origin != Origin::Registered && bytes <= padding &&
           offset <= mapped_size(region) - bytes;
}

void unseal(Region& region) {
    region.settled = false;
    if (!region.sealed) return;
    mprotect(region.base - padding, mapped_size(region), PROT_READ | PROT_WRITE);
    region.sealed = false;
    unsealed.push_back(&region);
}

void seal_all() {
    for (Region* region : unsealed) {
        if (region->freed || region->space != Space::Device || region->size > largest_sealed)
            continue;
        mprotect(region->base - padding, mapped_size(*region), PROT_NONE);
        region->sealed = true;
    }
    unsealed.clear();
}

}  // namespace cuda_emulator
