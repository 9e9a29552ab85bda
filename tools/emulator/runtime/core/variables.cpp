// Memory for __device__, __constant__, __managed__ and __shared__ variables.
#include <cstring>
#include <map>

#include "core/block.h"

namespace cuda_emulator {
namespace {

// As on a GPU, every block finds a __shared__ variable at the same address. Blocks take turns, and
// what an earlier one left there counts as never written.
EMULATOR_STATE std::map<const void*, Region*> windows;

Region& make_variable(const char* name, size_t bytes, Element element, Space space) {
    Region* region = allocate(bytes, space, Origin::Variable);
    if (region == nullptr) out_of_host_memory();
    region->name = name;
    region->element = element;
    return *region;
}

}  // namespace

void* make_symbol(const char* name, const void* initial, size_t bytes, Element element,
                  bool managed) {
    const Locked locked;
    Region& region = make_variable(name, bytes, element, managed ? Space::Managed : Space::Device);
    return std::memcpy(region.base, initial, bytes);
}

void* shared_memory(const void* declaration, const char* name, size_t bytes, Element element) {
    Block* block = running != nullptr ? running->block : nullptr;  // Null at file scope.
    for (size_t i = 0; block != nullptr && i < block->shared.size(); ++i) {
        if (block->shared[i].declaration == declaration) return block->shared[i].region->base;
    }
    const Locked locked;
    Region*& region = bytes != 0 ? windows[declaration] : dynamic_shared;
    if (region == nullptr) {
        region =
            &make_variable(name, bytes != 0 ? bytes : most_shared_bytes, element, Space::Shared);
        if (bytes == 0) region->resize(block != nullptr ? block->launch.shared_bytes : 0);
    }
    if (region->name != name) region->allocated_at = here();
    region->name = name;
    region->element = element;
    if (block != nullptr) block->shared.push_back({declaration, region});
    return region->base;
}

}  // namespace cuda_emulator
