// misaligned: an access that its type's alignment forbids.
#pragma once

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {

struct Alignment : Observer {
    void misaligned(const void* address, size_t alignment, const char* type) override {
        const Site site = here();
        const std::string what = type != nullptr ? text("type %s", type) : type_at(site, alignment);
        Report report =
            Report("misaligned",
                   describe_thread() +
                       text(" accessed %s at an address %s past a multiple of %zu", what.c_str(),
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

    // The driver lists the types that each line reaches through pointers.
    static std::string type_at(Site site, size_t bytes) {
        const std::string key = text("%s %zu", &place(site)[place(site).rfind(':') + 1], bytes);
        const std::vector<std::string>* fields =
            running->instruction->function->file->declared("access", key);
        return fields != nullptr ? "type " + fields->at(0) : "a value of " + plural(bytes, "byte");
    }
};

}  // namespace cuda_emulator
