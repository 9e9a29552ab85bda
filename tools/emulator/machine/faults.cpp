#include "machine/faults.h"

#include <algorithm>
#include <cstring>

#include "machine/block.h"

namespace cuda_emulator {

EMULATOR_STATE Faults faults;

bool Faults::repeats(const char* kind, const void* code) {
    for (Fault& fault : faults_) {
        if (fault.access.code == code && std::strcmp(fault.report.kind, kind) == 0)
            return ++fault.report.count > 0;
    }
    return false;
}

void Faults::add(Report report, const Access& access, const Region* region) {
    if (running != nullptr && running->block->dry_run != nullptr) return;
    faults_.push_back({std::move(report), access, region});
}

std::vector<Faults::Fault> Faults::take() {
    std::vector<Fault> merged;
    for (Fault& fault : std::exchange(faults_, {})) {
        const auto same = std::find_if(merged.begin(), merged.end(), [&](const Fault& other) {
            return std::strcmp(other.report.kind, fault.report.kind) == 0 &&
                   other.region == fault.region &&
                   place(other.report.site) == place(fault.report.site);
        });
        if (same == merged.end()) {
            merged.push_back(std::move(fault));
            continue;
        }
        const size_t count = same->report.count + fault.report.count;
        // Of the faults of one kind on one line, a write tells the most.
        if (fault.access.writes() && !same->access.writes()) *same = std::move(fault);
        same->report.count = count;
    }
    return merged;
}

void report_faults() {
    for (const Faults::Fault& fault : faults.take()) error(fault.report);
}

}  // namespace cuda_emulator
