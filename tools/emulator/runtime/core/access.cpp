#include "core/access.h"

namespace cuda_emulator {

namespace {

Region* examine(const Access& access) {
    const InMode runtime(Mode::Runtime);
    Region* region = find_region(access.address);
    if (region != nullptr) unseal(*region);
    if (region == nullptr || !region->holds(access.address, access.bytes)) {
        announce(&Observer::strayed, region, access);
        return nullptr;
    }
    if (region->block != running->block->serial) {
        region->block = running->block->serial;
        announce(&Observer::entered, *running->block, *region);
    }
    return region;
}

void host_access(const Access& access) {
    const InMode runtime(Mode::Runtime);
    // Most host accesses to pinned or managed memory can tell no observer anything, and skip the
    // lock.
    const Region* known = arena_region(access.address);
    if (known != nullptr && known->settled && known->holds(access.address, access.bytes) &&
        queued_work == 0)
        return;
    const Locked locked;
    Region* region = find_region(access.address);
    if (region == nullptr) return;
    if (region->host_can_touch() && region->holds(access.address, access.bytes)) {
        if (region->sealed) excuse_fault(*region);
        bool wanted = false;
        for (Observer* observer : observers()) wanted |= observer->host_accessed(*region, access);
        region->settled = !wanted;
    } else if (region->origin != Origin::Registered) {
        announce(&Observer::host_strayed, *region, access, here());
    }
}

}  // namespace

Region* look_at(const Access& access) {
    if (mode == Mode::Kernel) return examine(access);
    host_access(access);
    return nullptr;
}

}  // namespace cuda_emulator
