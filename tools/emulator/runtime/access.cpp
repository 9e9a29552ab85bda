// Sends each load and store, of a kernel or of the host, to the checks that it concerns.
#include "check_races.h"
#include "tracing.h"

namespace cuda_emulator {
namespace {

EMULATOR_STATE std::vector<Region*> used;

[[gnu::noinline]] void first_use_by_block(Region& region) {
    const InMode runtime(Mode::Runtime);
    if (region.use.launch != running.launch_serial) {
        region.use = {running.launch_serial};
        used.push_back(&region);
        unseal(region);
        settle_managed_memory(region);
        fit_cells(region, 0, 0);
    }
    region.use.block = running.block_serial;
    if (region.space == Space::Shared) clear_cells(region);
}

// Finds the region of an access that is not plainly inside one. Null if no more checks apply.
[[gnu::noinline]] Region* examine(const Access& access) {
    const InMode runtime(Mode::Runtime);
    Region* region = find_region(access.address);
    if (region == nullptr) {
        check_unknown_address(access);
    } else if (region->holds(access.address, access.bytes)) {
        return region;
    } else {
        if (tracing) trace_access(*region, access);
        check_stray_access(*region, access);
    }
    return nullptr;
}

[[gnu::noinline]] void refine(Region& region, size_t offset, size_t bytes) {
    const InMode runtime(Mode::Runtime);
    fit_cells(region, offset, bytes);
}

[[gnu::noinline]] void observe(Region& region, size_t offset, const Access& access) {
    const InMode runtime(Mode::Runtime);
    if (tracing) trace_access(region, access);
    if (watching_order && region.space != Space::Shared)
        note_work_use(region, offset, access.bytes, access.kind);
}

}  // namespace

void begin_uses() { used.clear(); }
const std::vector<Region*>& used_regions() { return used; }

// This runs in Kernel mode, so it calls no standard template: see Mode.
void kernel_access(const Access& access) {
    Region* region = arena_region(access.address);
    if (region == nullptr || !region->holds(access.address, access.bytes)) region = examine(access);
    if (region == nullptr) return;
    if (region->use.block != running.block_serial) first_use_by_block(*region);

    const size_t offset = region->offset(access.address);
    if (((offset | access.bytes) & ((size_t{1} << region->cell_shift) - 1)) != 0)
        refine(*region, offset, access.bytes);
    const bool initialised = check_race(*region, offset, access) || region->all_initialised;
    if (!initialised && access.kind != Access::Write) found_uninitialised_read(*region, access);

    Use& use = region->use;
    if (access.kind == Access::Read) {
        use.read = true;
    } else {
        if (offset < use.written_begin) use.written_begin = offset;
        if (offset + access.bytes > use.written_end) use.written_end = offset + access.bytes;
        if (access.kind == Access::Write && access.bytes > use.widest_write)
            use.widest_write = access.bytes;
        use.written_bytes += access.bytes;
        use.last_writer = running.id.block * running.threads + running.id.thread;
    }
    if (tracing || watching_order) observe(*region, offset, access);
}

void host_access(const Access& access) {
    const InMode runtime(Mode::Runtime);
    // Most host accesses to pinned or managed memory can tell no check anything. They skip the
    // lock.
    const Region* known = arena_region(access.address);
    if (known != nullptr && known->host_can_touch() && known->all_initialised &&
        !known->results.present && known->holds(access.address, access.bytes) && queued_work == 0) {
        return;
    }
    const Locked locked;
    Region* region = find_region(access.address);
    if (region == nullptr) return;
    if (region->freed || !region->host_can_touch())
        report_forbidden_host_access(*region, access, here());
    if (!region->holds(access.address, access.bytes)) {
        if (region->origin != Origin::Registered) check_host_bounds(*region, access);
        return;
    }
    region->all_initialised = true;
    if (queued_work != 0) note_host_use(*region, access);
    if (access.kind == Access::Read) {
        note_results_read(*region, region->offset(access.address), access.bytes, nullptr);
    } else {
        note_overwritten(*region, region->offset(access.address), access.bytes);
    }
}

}  // namespace cuda_emulator
