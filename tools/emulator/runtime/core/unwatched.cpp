// Lets the host's loops run with no hooks, once a program times things. Page faults stand in.
#include "core/observer.h"

namespace cuda_emulator {
namespace {

constinit thread_local bool inside = false;
struct {
    std::uint64_t at;
    int tries_left;
    bool is_free;
} answer;

bool may_go_unwatched() {
    if (!host_regions.empty() && !only_events_queued()) return false;
    for (Region* region : host_regions) {
        for (Observer* observer : observers()) {
            if (observer->must_see_host(*region)) return false;
        }
    }
    return true;
}

}  // namespace

bool program_keeps_time = false;

// A short loop may be entered millions of times, so an answer holds until there is news. One that
// needs pages sealed each time is soon no longer worth it.
Unwatched::Unwatched() : issued_before(work_issued) {
    if (mode != Mode::Host || !program_keeps_time) return;
    allowed = inside || (answer.at == news && answer.is_free);
    if (allowed || (answer.at == news && answer.tries_left == 0)) return;
    const Locked locked;
    if (answer.at != news) answer = {news, may_go_unwatched() ? 100 : 0, false};
    if (answer.tries_left == 0) return;
    --answer.tries_left;
    allowed = inside = sealing = true;
    seal_all(true);
    answer.is_free = true;
    for (Region* region : host_regions) {
        answer.is_free &= region->settled;
        if (!region->settled) seal(*region);
    }
}

Unwatched::~Unwatched() {
    if (!allowed || (!sealing && issued_before == work_issued)) return;
    const Locked locked;
    inside &= !sealing;
    for (Region* region : host_regions) {
        if (region->sealed) {
            unseal(*region);
        } else if (!region->settled || issued_before != work_issued) {
            announce(&Observer::host_roamed, *region);
        }
    }
}

bool excuse_fault(Region& region) {
    if (!region.host_can_touch() || region.freed) return false;
    if (!region.sealed) return true;  // Another thread came first.
    unseal(region);
    announce(&Observer::host_roamed, region);
    region.settled = queued_work == 0;
    return true;
}

}  // namespace cuda_emulator
