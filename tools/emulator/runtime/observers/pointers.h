// A pointer from the wrong side, or to nothing: host-pointer-in-kernel, device-pointer-on-host.
#pragma once

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/faults.h"
#include "core/observer.h"

extern "C" char __executable_start[], __data_start[], _end[];  // From the linker.

namespace cuda_emulator {

class Pointers : public Observer {
public:
    void strayed(Region* region, const Access& access) override {
        if (region != nullptr) return;
        // Constants, such as string literals, are compiled into the kernel, unless an argument
        // brought them.
        const bool variable = access.address >= __data_start && access.address < _end;
        if (variable ? reads_variable_reference(access)
                     : is_loaded(access.address) && parameter_near(access.address, 1) == nullptr)
            return;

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
        const std::string what = access.bytes == 0
                                     ? "touched " + describe(region)
                                     : std::string(access.verb()) + " " +
                                           describe_element(region, access.address,
                                                            access.bytes > 16 ? 1 : access.bytes);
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
    static bool is_loaded(const void* pointer) {
        Dl_info library;
        return (pointer >= __executable_start && pointer < _end) || dladdr(pointer, &library) != 0;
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
