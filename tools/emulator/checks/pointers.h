// A pointer from the wrong side, or to nothing: host-pointer-in-kernel, device-pointer-on-host.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {

class Pointers : public Observer {
public:
    void strayed(Region* region, const Access& access) override {
        if (region != nullptr) return;
        const Parameter* parameter = parameter_near(access.address, size_t{1} << 32);
        const std::string through =
            parameter != nullptr ? text(" through `%s`", parameter->name) : "";
        const std::string did = describe_thread() + " " + access.verb();
        if (is_mapped(access.address)) {
            faults.add(
                Report("host-pointer-in-kernel", did + " host memory" + through)
                    .note(
                        running_launch().site,
                        "a kernel cannot reach the host's arrays or variables; cudaMalloc an "
                        "array, cudaMemcpy the data into it, and pass that pointer here @memory"));
        } else if (address_of(access.address) < size_t{1} << 32) {
            faults.add(
                Report("out-of-bounds", did + " memory" + through + ", but the pointer is null")
                    .note(
                        running_launch().site,
                        "check that cudaMalloc set the pointer and returned cudaSuccess @memory"));
        } else {
            faults.add(Report("out-of-bounds", did + text(" address %p", access.address) + through +
                                                   ", which is in no allocation")
                           .note(running_launch().site,
                                 "the pointer was never set by cudaMalloc, or the index is far off "
                                 "@memory"));
        }
        abandon_launch(cudaErrorIllegalAddress);
    }

    void host_strayed(Region& region, const Access& access, Site site) override {
        if (region.host_can_touch()) return;
        finish_queued_work();
        const bool knows_element = region.element.size != 0;
        const std::string what =
            std::string(access.verb()) + " " +
            (knows_element ? describe_element(region, access.address, 1) : describe(region));
        error(Report("device-pointer-on-host", "the host " + what + " in device memory", site)
                  .note(allocation_note(region))
                  .advise(region.origin == Origin::Variable
                              ? "the host reaches a device variable only with cudaMemcpyToSymbol "
                                "and cudaMemcpyFromSymbol"
                              : "only kernels can use a pointer from cudaMalloc; work on a host "
                                "array and cudaMemcpy it @memory"));
        stop_program();
    }

private:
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
