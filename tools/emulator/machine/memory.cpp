#include "machine/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <deque>

#include "machine/arena.h"
#include "machine/observer.h"
#include "machine/pages.h"

namespace cuda_emulator {

Region* dynamic_shared = nullptr;
EMULATOR_STATE std::vector<Region*> managed_variables;

namespace {

EMULATOR_STATE std::vector<Region*> regions;
EMULATOR_STATE std::vector<Region*> registered;
// A kernel may allocate millions of times, so what it freed long ago is used again. By size.
EMULATOR_STATE std::map<size_t, std::deque<Region*>> spare_on_heap;
size_t device_bytes = 0, heap_bytes = 0;

bool counts_as_device(const Region& region) {
    return region.origin == Origin::Runtime && region.space != Space::Pinned;
}

size_t heap_charge(size_t bytes) { return (bytes + 31) / 16 * 16; }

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
    if (region->host_can_touch()) review_pages(*region);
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
    if (in_arena(pointer)) return region_in_arena(pointer);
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
    if (charge > settings().memory_bytes - device_bytes || !give_place(*region)) {
        delete region;
        return nullptr;
    }
    prefer_large_pages(region->data, bytes);
    device_bytes += charge;
    enter(region);
    return region;
}

Region* allocate_on_heap(size_t bytes) {
    if (bytes > limits.heap || heap_bytes + heap_charge(bytes) > limits.heap) return nullptr;
    heap_bytes += heap_charge(bytes);
    std::deque<Region*>& spare = spare_on_heap[bytes];
    if (spare.size() * bytes < 4096 * size_t{16})
        return allocate(bytes, Space::Device, Origin::KernelHeap);
    Region* region = spare.front();
    spare.pop_front();
    region->resize(bytes);
    region->block = 0;
    region->freed = false;
    region->allocated_at = here();
    announce(&Observer::allocated, *region);
    return region;
}

Region& adopt(void* pointer, size_t bytes, Space space, Origin origin) {
    Region* region = new_region(bytes, space, origin);
    region->base = region->data = static_cast<char*>(pointer);
    registered.push_back(region);
    if (space == Space::Managed) managed_variables.push_back(region);
    enter(region);
    return *region;
}

void refuse_to_free(const Region& region) {
    error(
        Report("bad-free", "free or delete was given " + describe(region) +
                               (region.freed ? " that was already freed" : " that CUDA allocated"))
            .note(allocation_note(region))
            .advise(region.space == Space::Pinned
                        ? "release pinned memory with cudaFreeHost @pinned"
                        : "release this memory once, on the host, with cudaFree @memory"));
}

void release(Region& region, Site site) {
    if (region.host_can_touch()) forget_pages(region);
    region.origin == Origin::Registered ? void(std::erase(registered, &region))
                                        : take_place(region);
    if (region.origin == Origin::KernelHeap) {
        heap_bytes -= heap_charge(region.size);
        spare_on_heap[region.size].push_back(&region);
    }
    if (counts_as_device(region)) device_bytes -= region.size;
    announce(&Observer::freed, region);
    region.usable = 0;
    region.freed = true;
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

}  // namespace cuda_emulator
