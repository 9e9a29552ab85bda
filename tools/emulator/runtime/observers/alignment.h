// misaligned: an access that its type's alignment forbids.
#pragma once

#include "core/faults.h"
#include "core/observer.h"

namespace cuda_emulator {

struct Alignment : Observer {
    void misaligned(const void* address, size_t alignment, const char* type) override {
        const Site site = here();
        Report report =
            Report("misaligned",
                   describe_thread() +
                       text(" accessed type %s at an address %s past a multiple of %zu", type,
                            plural(address_of(address) % alignment, "byte").c_str(), alignment),
                   site);
        if (const Region* region = find_region(address))
            report.notes.push_back(allocation_note(*region));
        report.notes.push_back(
            {site, text("this type must start at a multiple of %zu bytes; cudaMalloc's pointers "
                        "do, but one with an offset may not @vectors",
                        alignment)});
        faults.add(std::move(report));
        abandon_launch(cudaErrorMisalignedAddress);
    }
};

}  // namespace cuda_emulator
