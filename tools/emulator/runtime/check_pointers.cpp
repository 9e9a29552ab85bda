// Accesses through a wrong pointer: out-of-bounds, use-after-free, misaligned,
// host-pointer-in-kernel and device-pointer-on-host.
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "checks.h"

namespace cuda_emulator {
namespace {

struct Segment {
    std::uintptr_t begin, size;
    bool writable;
};

// The program's loaded segments, constant ones first because they overlap the others.
const Segment* segment_of(const void* pointer) {
    static const std::vector<Segment>& segments = []() -> auto& {
        auto* found = new std::vector<Segment>;
        dl_iterate_phdr(
            [](dl_phdr_info* info, size_t, void* data) {
                auto& list = *static_cast<std::vector<Segment>*>(data);
                for (int i = 0; i < info->dlpi_phnum; ++i) {
                    const auto& header = info->dlpi_phdr[i];
                    if (header.p_type != PT_LOAD && header.p_type != PT_GNU_RELRO) continue;
                    const bool writable = header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0;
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
bool reads_variable_reference(const Access& access) {
    if (access.kind != Access::Read || access.bytes != sizeof(void*)) return false;
    const void* target = *static_cast<const void* const*>(access.address);
    const Region* region = arena_region(target);
    return region != nullptr && region->origin == Origin::Variable && region->base == target;
}

// The pointer argument nearest below an address.
const Parameter* parameter_near(const void* pointer, size_t reach) {
    const Parameter* nearest = nullptr;
    for (const Parameter& parameter : running.launch->parameters) {
        const size_t distance = address_of(pointer) - address_of(parameter.pointer);
        if (parameter.name == nullptr || distance >= reach) continue;
        reach = distance;
        nearest = &parameter;
    }
    return nearest;
}

bool is_mapped(const void* pointer) {
    const auto page = static_cast<std::uintptr_t>(getpagesize());
    return msync(reinterpret_cast<void*>(address_of(pointer) & ~(page - 1)), 1, MS_ASYNC) == 0;
}

Note bounds_advice(const Region& region, const Access& access, Site site) {
    const Launch& launch = *running.launch;
    const auto offset = static_cast<std::int64_t>(region.offset(access.address));
    const std::uint64_t threads = launch.blocks() * launch.threads();
    const std::uint64_t index = running.id.block * launch.threads() + running.id.thread;
    const size_t length = region.size / access.bytes;
    if (region.space == Space::Shared && region.size == launch.shared_bytes) {
        return {running.site, text("an `extern __shared__` array has as many bytes as the third "
                                   "value in <<<...>>>, here %zu",
                                   region.size)};
    }
    if (offset < 0 || offset / access.bytes >= 0xffff0000U) {
        return {site, "the index went below 0; check what happens at the first element"};
    }
    if (region.space == Space::Shared)
        return {running.site, "the launch has " + describe_launch(launch) +
                                  "; a __shared__ array is indexed within one block"};
    const size_t element = region.element.size;
    // Whether the launch is the size for as many elements as the array has bytes.
    const bool byte_a_thread =
        launch.blocks() == 1 ? region.size == threads
                             : region.size <= threads && threads - region.size < launch.threads();
    if (region.origin == Origin::Runtime && element > 1 && access.bytes == element &&
        (region.size % element != 0 || byte_a_thread)) {
        return {
            running.site,
            text("the array has %s; if that was meant as a number of elements, multiply by sizeof "
                 "(lesson 01), and if not, the spare threads need `if (i < n)` (lesson 02)",
                 plural(region.size, "byte").c_str())};
    }
    if (launch.block.y > 1 || launch.grid.y > 1) {
        return {running.site,
                "the launch has " + describe_launch(launch) +
                    "; each dimension needs its guard, as in `if (x < width && y < height)`"};
    }
    if (!region.holds(access.address, 1) && threads > length && offset / access.bytes == index) {
        return {running.site, text("%s make%s %lu; the %s need%s `if (i < n)` (lesson 02)",
                                   describe_launch(launch).c_str(), launch.blocks() == 1 ? "s" : "",
                                   threads, plural(threads - length, "spare one").c_str(),
                                   threads - length == 1 ? "s" : "")};
    }
    if (region.holds(access.address, 1) && access.bytes > region.element.size) {
        return {site, text("this %zu-byte access starts inside the array and ends outside; do the "
                           "last few elements one by one (lesson 09)",
                           access.bytes)};
    }
    return {site,
            "an index must stay below the array's length; check the index, its guard and the size "
            "that was allocated (lesson 02)"};
}

Report use_after_free(const Region& region, const Access& access, const std::string& who,
                      Site site) {
    return {
        "use-after-free",
        site,
        who + " " + access.verb() + " " + describe_element(region, access.address, access.bytes) +
            " that had been freed",
        {allocation_note(region),
         {region.freed_at, "it was freed here; free memory only after its last use (lesson 01)"}}};
}

}  // namespace

void check_stray_access(Region& region, const Access& access) {
    if (region.freed) {
        defer_error(use_after_free(region, access, describe_thread(), here()), &access);
    } else if (!repeats("out-of-bounds", access.caller)) {
        const Site site = here();
        defer_error({"out-of-bounds",
                     site,
                     describe_thread() + " " + access.verb() + " " +
                         describe_element(region, access.address, access.bytes),
                     {allocation_note(region), bounds_advice(region, access, site)}},
                    &access);
    }
    // A GPU does not notice a near miss either.
    if (!in_padding(region, access.address, access.bytes)) abandon_launch(cudaErrorIllegalAddress);
    unseal(region);
}

void check_unknown_address(const Access& access) {
    const Segment* segment = segment_of(access.address);
    // Constants, such as string literals, are compiled into the kernel, unless an argument brought
    // them.
    if (segment != nullptr && (segment->writable ? reads_variable_reference(access)
                                                 : parameter_near(access.address, 1) == nullptr))
        return;

    const Parameter* parameter = parameter_near(access.address, size_t{1} << 32);
    const std::string through = parameter != nullptr ? text(" through `%s`", parameter->name) : "";
    const std::string did = describe_thread() + " " + access.verb();
    if (is_mapped(access.address)) {
        defer_error({"host-pointer-in-kernel",
                     here(),
                     did + " host memory" + through,
                     {{running.site,
                       "a kernel cannot reach the host's arrays or variables; cudaMalloc an array, "
                       "cudaMemcpy the data into it, and pass that pointer here (lesson 01)"}}});
    } else if (address_of(access.address) < size_t{1} << 32) {
        defer_error(
            {"out-of-bounds",
             here(),
             did + " memory" + through + ", but the pointer is null",
             {{running.site,
               "check that cudaMalloc set the pointer and returned cudaSuccess (lesson 01)"}}});
    } else {
        defer_error(
            {"out-of-bounds",
             here(),
             did + text(" address %p", access.address) + through + ", which is in no allocation",
             {{running.site,
               "the pointer was never set by cudaMalloc, or the index is far off (lesson 01)"}}});
    }
    abandon_launch(cudaErrorIllegalAddress);
}

void report_misaligned(const void* address, size_t alignment, const char* quoted_type) {
    mode = Mode::Runtime;
    std::string type(quoted_type + 1, std::strlen(quoted_type) - 2);
    for (const std::string word : {"const ", "struct "}) {
        if (type.starts_with(word)) type.erase(0, word.size());
    }
    const Site site = here();
    Report report{
        "misaligned",
        site,
        describe_thread() +
            text(" accessed type %s at an address %s past a multiple of %zu", type.c_str(),
                 plural(address_of(address) % alignment, "byte").c_str(), alignment),
        {}};
    if (const Region* region = find_region(address))
        report.notes.push_back(allocation_note(*region));
    report.notes.push_back(
        {site, text("this type must start at a multiple of %zu bytes; cudaMalloc's pointers do, "
                    "but one with an offset may not (lesson 09)",
                    alignment)});
    defer_error(std::move(report));
    abandon_launch(cudaErrorMisalignedAddress);
}

void report_forbidden_host_access(const Region& region, const Access& access, Site site) {
    finish_queued_work();
    if (region.freed && region.host_can_touch()) {
        error(use_after_free(region, access, "the host", site));
    } else {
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
                             "and cudaMemcpy it (lesson 01)"}}});
    }
    stop_program();
}

void check_host_bounds(const Region& region, const Access& access) {
    error({"out-of-bounds",
           here(),
           text("the host %s ", access.verb()) +
               describe_element(region, access.address, access.bytes),
           {allocation_note(region)}});
    if (!in_padding(region, access.address, access.bytes)) stop_program();
}

}  // namespace cuda_emulator
