// A pointer from the wrong side, or to nothing: host-pointer-in-kernel, device-pointer-on-host.
#pragma once

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/ending.h"
#include "core/faults.h"
#include "core/observer.h"

namespace cuda_emulator {

class Pointers : public Observer {
public:
    void strayed(Region* region, const Access& access) override {
        if (region != nullptr) return;
        const Segment* segment = segment_of(access.address);
        // Constants, such as string literals, are compiled into the kernel, unless an argument
        // brought them.
        if (segment != nullptr &&
            (segment->writable ? reads_variable_reference(access)
                               : parameter_near(access.address, 1) == nullptr))
            return;

        const Parameter* parameter = parameter_near(access.address, size_t{1} << 32);
        const std::string through =
            parameter != nullptr ? text(" through `%s`", parameter->name) : "";
        const std::string did = describe_thread() + " " + access.verb();
        if (is_mapped(access.address)) {
            faults.add(
                {"host-pointer-in-kernel",
                 here(),
                 did + " host memory" + through,
                 {{running_launch().site,
                   "a kernel cannot reach the host's arrays or variables; cudaMalloc an array, "
                   "cudaMemcpy the data into it, and pass that pointer here @memory"}}});
        } else if (address_of(access.address) < size_t{1} << 32) {
            faults.add(
                {"out-of-bounds",
                 here(),
                 did + " memory" + through + ", but the pointer is null",
                 {{running_launch().site,
                   "check that cudaMalloc set the pointer and returned cudaSuccess @memory"}}});
        } else {
            faults.add(
                {"out-of-bounds",
                 here(),
                 did + text(" address %p", access.address) + through +
                     ", which is in no allocation",
                 {{running_launch().site,
                   "the pointer was never set by cudaMalloc, or the index is far off @memory"}}});
        }
        abandon_launch(cudaErrorIllegalAddress);
    }

    void host_strayed(Region& region, const Access& access, Site site) override {
        if (region.host_can_touch()) return;
        finish_queued_work();
        const std::string what = access.bytes == 0
                                     ? "touched " + describe(region)
                                     : std::string(access.verb()) + " " +
                                           describe_element(region, access.address,
                                                            access.bytes > 16 ? 1 : access.bytes);
        error({"device-pointer-on-host",
               site,
               "the host " + what + " in device memory",
               {allocation_note(region),
                {site, region.origin == Origin::Variable
                           ? "the host reaches a device variable only with cudaMemcpyToSymbol and "
                             "cudaMemcpyFromSymbol"
                           : "only kernels can use a pointer from cudaMalloc; work on a host array "
                             "and cudaMemcpy it @memory"}}});
        stop_program();
    }

private:
    struct Segment {
        std::uintptr_t begin, size;
        bool writable;
    };

    // The program's loaded segments, constant ones first because they overlap the others.
    static const Segment* segment_of(const void* pointer) {
        static const std::vector<Segment>& segments = []() -> auto& {
            auto* found = new std::vector<Segment>;
            dl_iterate_phdr(
                [](dl_phdr_info* info, size_t, void* data) {
                    auto& list = *static_cast<std::vector<Segment>*>(data);
                    for (int i = 0; i < info->dlpi_phnum; ++i) {
                        const auto& header = info->dlpi_phdr[i];
                        if (header.p_type != PT_LOAD && header.p_type != PT_GNU_RELRO) continue;
                        const bool writable =
                            header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0;
                        list.insert(writable ? list.end() : list.begin(),
                                    {info->dlpi_addr + header.p_vaddr, header.p_memsz, writable});
                    }
                    return 0;
                },
                found);
            return *found;
        }();
        for (const Segment& segment : segments) {
            if (address_of(pointer) - segment.begin < segment.size) return &segment;
        }
        return nullptr;
    }

    // A device variable's name is a reference in host memory. Following it is no mistake.
    static bool reads_variable_reference(const Access& access) {
        if (access.kind != Access::Read || access.bytes != sizeof(void*)) return false;
        const void* target = *static_cast<const void* const*>(access.address);
        const Region* region = arena_region(target);
        return region != nullptr && region->origin == Origin::Variable && region->base == target;
    }

    // The pointer argument nearest below an address.
    static const Parameter* parameter_near(const void* pointer, size_t reach) {
        const Parameter* nearest = nullptr;
        for (const Parameter& parameter : running_launch().parameters) {
            const size_t distance = address_of(pointer) - address_of(parameter.pointer);
            if (parameter.name == nullptr || distance >= reach) continue;
            reach = distance;
            nearest = &parameter;
        }
        return nearest;
    }

    static bool is_mapped(const void* pointer) {
        const auto page = static_cast<std::uintptr_t>(getpagesize());
        return msync(reinterpret_cast<void*>(address_of(pointer) & ~(page - 1)), 1, MS_ASYNC) == 0;
    }
};

}  // namespace cuda_emulator
