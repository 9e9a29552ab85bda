// Holds a launch's errors until it ends, so that each is printed with its count.
#include <cstring>

#include "checks.h"

namespace cuda_emulator {
namespace {

struct Fault {
    Report report;
    const void* caller;
    bool write;
    Region* unless_explained;
};
EMULATOR_STATE std::vector<Fault> faults;

bool same_kind(const Fault& fault, const char* kind) {
    return std::strcmp(fault.report.kind, kind) == 0;
}

}  // namespace

bool repeats(const char* kind, const void* caller) {
    for (Fault& fault : faults) {
        if (fault.caller == caller && same_kind(fault, kind)) return ++fault.report.count > 0;
    }
    return false;
}

void defer_error(Report report, const Access* access, Region* unless_explained) {
    faults.push_back({std::move(report), access != nullptr ? access->caller : nullptr,
                      access != nullptr && access->kind != Access::Read, unless_explained});
}

void report_deferred_errors() {
    // Of the faults of one kind on one line, a write tells the most.
    std::vector<Fault> merged;
    for (Fault& fault : faults) {
        auto twin = merged.begin();
        while (twin != merged.end() && !(same_kind(*twin, fault.report.kind) &&
                                         twin->unless_explained == fault.unless_explained &&
                                         place(twin->report.site) == place(fault.report.site)))
            ++twin;
        if (twin == merged.end()) {
            merged.push_back(std::move(fault));
            continue;
        }
        const size_t count = twin->report.count + fault.report.count;
        if (fault.write && !twin->write) *twin = std::move(fault);
        twin->report.count = count;
    }
    faults.clear();
    for (Fault& fault : merged) {
        if (fault.unless_explained != nullptr) {
            hold_uninitialised_read(std::move(fault.report), *fault.unless_explained, true);
        } else {
            error(fault.report);
        }
    }
}

}  // namespace cuda_emulator
