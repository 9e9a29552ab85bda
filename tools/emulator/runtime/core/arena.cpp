// Where regions lie. Each has a mapping of its own, but a process may have only some 65,000. So
// past a few thousand, and on a kernel's heap, they lie close together in a pool, and are slower to
// use.
#include "core/arena.h"

#include <sys/mman.h>

#include <algorithm>

namespace cuda_emulator {

Region* granule_owners[arena_size >> granule_shift];

namespace {

constexpr size_t pool_size = size_t{1} << 40, pool_gap = 64, most_mappings = 8192;
constexpr std::uintptr_t pool_begin = arena_begin + arena_size - pool_size;
constexpr size_t granules = (arena_size - pool_size) >> granule_shift;
constexpr size_t granule_size = size_t{1} << granule_shift;
constexpr size_t wide_gap = size_t{256} << 10;
// Changing the protection of more than this would slow every launch down.
constexpr size_t largest_sealed = size_t{32} << 20;

EMULATOR_STATE std::vector<Region*> pooled;  // By address.
EMULATOR_STATE std::vector<Region*> unsealed;
std::uintptr_t pool_used = pool_begin, pool_mapped = pool_begin;
size_t next_granule = 0, mappings = 0;
bool arena_wrapped = false;

bool is_pooled(const void* pointer) { return address_of(pointer) >= pool_begin; }

bool map_at(std::uintptr_t address, size_t bytes) {
    return mmap(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED;
}

void protect(Region& region, bool sealed) {
    mprotect(region.base - wide_gap, region.capacity + 2 * wide_gap,
             sealed ? PROT_NONE : PROT_READ | PROT_WRITE);
    region.sealed = sealed;
}

// The first regions get 64 GiB of room on each side, enough for any 32-bit index. Later ones get
// less, and in the end take the place of those freed longest ago.
std::uintptr_t place_alone(Region& region) {
    const bool roomy = !arena_wrapped && next_granule < granules / 2;
    const size_t margin = roomy ? size_t{64} << 30 : granule_size / 4;
    const size_t needed = (region.size + 2 * margin + granule_size - 1) >> granule_shift;
    size_t found = 0;
    for (size_t looked = 0; found < needed; ++looked, ++next_granule) {
        if (looked > 2 * granules) return 0;
        if (next_granule == granules) {
            next_granule = found = 0;
            arena_wrapped = true;
        }
        const Region* owner = granule_owners[next_granule];
        found = owner == nullptr || owner->freed ? found + 1 : 0;
    }
    const size_t first = next_granule - needed;
    const std::uintptr_t base = arena_begin + (first << granule_shift) + margin;
    if (!map_at(base - wide_gap, region.capacity + 2 * wide_gap)) return 0;
    std::fill_n(granule_owners + first, needed, &region);
    unsealed.push_back(&region);
    ++mappings;
    return base;
}

std::uintptr_t place_in_pool(Region& region) {
    const size_t alignment = region.origin == Origin::KernelHeap ? 16 : 256;
    const std::uintptr_t base = (pool_used + pool_gap + alignment - 1) & -alignment;
    const std::uintptr_t end = base + region.size + pool_gap, mapped = (end | 0xffffff) + 1;
    if (end - pool_begin > pool_size ||
        (end > pool_mapped && !map_at(pool_mapped, mapped - pool_mapped)))
        return 0;
    pool_mapped = end > pool_mapped ? mapped : pool_mapped;
    pool_used = end;
    pooled.push_back(&region);
    return base;
}

}  // namespace

bool give_place(Region& region) {
    const bool alone =
        region.origin != Origin::KernelHeap && (mappings < most_mappings || region.size > wide_gap);
    region.base = reinterpret_cast<char*>(alone ? place_alone(region) : place_in_pool(region));
    return region.base != nullptr;
}

void take_place(Region& region) {
    region.sealed = false;
    if (is_pooled(region.base)) return;
    munmap(region.base - wide_gap, region.capacity + 2 * wide_gap);
    --mappings;
}

Region* region_in_arena(const void* pointer) {
    if (!is_pooled(pointer)) return arena_region(pointer);
    const auto next = std::partition_point(pooled.begin(), pooled.end(), [&](const Region* one) {
        return one->base - pool_gap <= pointer;
    });
    return next != pooled.begin() ? next[-1] : nullptr;
}

bool in_padding(const Region& region, const void* pointer, size_t bytes) {
    const size_t gap = is_pooled(region.base) ? pool_gap : wide_gap;
    return !region.freed && region.origin != Origin::Registered && bytes <= gap &&
           region.offset(pointer) + gap <= region.capacity + 2 * gap - bytes;
}

void unseal(Region& region) {
    region.settled = false;
    if (!region.sealed) return;
    protect(region, false);
    if (region.space == Space::Device) unsealed.push_back(&region);
}

void seal(Region& region) {
    if (in_arena(region.base) && !is_pooled(region.base)) protect(region, true);
}

void seal_all(bool large_too) {
    std::erase_if(unsealed, [&](Region* region) {
        if (region->freed || region->space != Space::Device) return true;
        if (large_too || region->size <= largest_sealed) protect(*region, true);
        return region->sealed;
    });
}

}  // namespace cuda_emulator
