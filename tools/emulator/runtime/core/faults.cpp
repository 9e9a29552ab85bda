#include "core/faults.h"

#include <algorithm>
#include <cstring>

namespace cuda_emulator {

EMULATOR_STATE Faults faults;

bool Faults::repeats(const char* kind, const void* caller) {
    for (Fault& fault : faults_) {
        if (fault.access.caller == caller && std::strcmp(fault.report.kind, kind) == 0)
            return ++fault.report.count > 0;
    }
    return false;
}

void Faults::add(Report report, const Access& access, const Region* region) {
    faults_.push_back({std::move(report), access, region});
}

std::vector<Faults::Fault> Faults::take() {
    std::vector<Fault> merged;
    for (Fault& fault : std::exchange(faults_, {})) {
        const auto twin = std::find_if(merged.begin(), merged.end(), [&](const Fault& other) {
            return std::strcmp(other.report.kind, fault.report.kind) == 0 &&
                   other.region == fault.region &&
                   place(other.report.site) == place(fault.report.site);
        });
        if (twin == merged.end()) {
            merged.push_back(std::move(fault));
            continue;
        }
        const size_t count = twin->report.count + fault.report.count;
        // Of the faults of one kind on one line, a write tells the most.
        if (fault.access.writes() && !twin->access.writes()) *twin = std::move(fault);
        twin->report.count = count;
    }
    return merged;
}

void report_faults() {
    for (const Faults::Fault& fault : faults.take()) error(fault.report);
}

}  // namespace cuda_emulator
