// misaligned: an access that its type's alignment forbids.
#pragma once

#include <cstring>

#include "core/faults.h"
#include "core/observer.h"

namespace cuda_emulator {

struct Alignment : Observer {
    void misaligned(const void* address, size_t alignment, const char* quoted_type) override {
        std::string type(quoted_type + 1, std::strlen(quoted_type) - 2);
        for (const std::string word : {"const ", "struct "}) {
            if (type.starts_with(word)) type.erase(0, word.size());
        }
        const Site site = here();
        Report report = Report(
            "misaligned",
            describe_thread() +
                text(" accessed type %s at an address %s past a multiple of %zu", type.c_str(),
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
