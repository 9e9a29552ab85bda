// Memory for __device__, __constant__, __managed__ and __shared__ variables.
#include <cstring>
#include <map>

#include "core/observer.h"

namespace cuda_emulator {
namespace {

// As on a GPU, every block finds a __shared__ variable at the same address. Blocks take turns, and
// what an earlier one left there counts as never written.
EMULATOR_STATE std::map<const void*, Region*> windows;
EMULATOR_STATE std::map<const void*, Region*> symbols;
EMULATOR_STATE std::map<std::string, Site> dynamic_names;

Region& make_variable(const char* name, size_t bytes, Element element, Space space) {
    Region* region = allocate(bytes, space, Origin::Variable);
    if (region == nullptr) out_of_host_memory();
    region->name = name;
    region->element = element;
    return *region;
}

}  // namespace

void* make_symbol(const char* name, const void* initial, size_t bytes, Element element,
                  bool managed, bool constant) {
    const Locked locked;
    Region& region = make_variable(name, bytes, element, managed ? Space::Managed : Space::Device);
    region.initial = initial;
    region.constant = constant;
    symbols[initial] = symbols[region.base] = &region;
    return std::memcpy(region.base, initial, bytes);
}

Region* find_variable(const void* symbol) {
    return symbols.contains(symbol) ? symbols[symbol] : nullptr;
}

void reset_variables() {
    for (const auto& [address, region] : symbols) {
        unseal(*region);
        std::memcpy(region->base, region->initial, region->size);
    }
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
    if (bytes == 0) dynamic_names[name] = region->allocated_at;
    region->name = name;
    region->element = element;
    if (block != nullptr) block->shared.push_back({declaration, region});
    return region->base;
}

Site declaration_of(const char* name) { return dynamic_names[name]; }

void used_by_name(const char* name, const void* address, size_t bytes, bool is_store) {
    if (mode != Mode::Kernel || dynamic_shared == nullptr || !dynamic_shared->holds(address, bytes))
        return;
    const InMode runtime(Mode::Runtime);
    announce(&Observer::named, name,
             Access{address, bytes, is_store ? Access::Write : Access::Read,
                    __builtin_return_address(0)});
}

}  // namespace cuda_emulator
