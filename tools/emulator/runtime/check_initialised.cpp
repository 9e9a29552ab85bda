// uninitialized-read: a kernel or a copy reads device memory that nothing wrote.
#include <algorithm>

#include "checks.h"
#include "shadow.h"

namespace cuda_emulator {
namespace {

struct EarlyRead {
    Report report;
    const Region* region;
    bool is_error;
};
EMULATOR_STATE std::vector<EarlyRead> early_reads;

bool is_initialised(const Region& region, size_t offset) {
    return region.all_initialised ||
           (region.cells != nullptr &&
            (region.cells[offset >> region.cell_shift] & cell::initialised) != 0);
}

}  // namespace

void mark_initialised(Region& region, size_t offset, size_t bytes) {
    if (bytes == region.size) region.all_initialised = true;
    if (region.all_initialised) return;
    fit_cells(region, offset, bytes);
    for (size_t i = offset >> region.cell_shift; i < (offset + bytes) >> region.cell_shift; ++i)
        region.cells[i] |= cell::initialised;
}

void copy_initialised(Region& to, size_t to_offset, Region& from, size_t from_offset,
                      size_t bytes) {
    if (from.all_initialised || from.host_can_touch() || to.host_can_touch())
        return mark_initialised(to, to_offset, bytes);
    for (size_t done = 0; done < bytes;) {
        const bool initialised = is_initialised(from, from_offset + done);
        size_t end = done + 1;
        while (end < bytes && is_initialised(from, from_offset + end) == initialised) ++end;
        if (initialised) mark_initialised(to, to_offset + done, end - done);
        done = end;
    }
}

// The host may fill managed memory in library code that has no hooks. New memory is all zero, so
// any other byte shows that it did.
void settle_managed_memory(Region& region) {
    if (region.space != Space::Managed || region.all_initialised || region.cells != nullptr) return;
    region.all_initialised =
        std::any_of(region.base, region.base + region.size, [](char byte) { return byte != 0; });
}

void found_uninitialised_read(Region& region, const Access& access) {
    const InMode runtime(Mode::Runtime);
    if (repeats("uninitialized-read", access.caller)) return;
    const Site site = here();
    const char* advice =
        region.space == Space::Shared
            ? "__shared__ memory does not start as zero; write each element, then __syncthreads(), "
              "before reading it"
            : "new device memory does not start as zero; fill all of it first, with cudaMemcpy or "
              "cudaMemset, whose sizes are in bytes (lesson 01)";
    defer_error(
        {"uninitialized-read",
         site,
         describe_thread() + " read " + describe_element(region, access.address, access.bytes) +
             ", which nothing had written",
         {allocation_note(region), {site, advice}}},
        &access, &region);
}

void check_copy_initialised(Region& region, size_t offset, size_t bytes, Site site) {
    if (region.all_initialised || region.host_can_touch()) return;
    // Gaps shorter than an element are a struct's padding.
    const size_t element = std::min(bytes, region.element.size != 0 ? region.element.size : 16);
    const size_t step = size_t{1} << region.cell_shift;
    size_t gap = 0, first = 0, unwritten = 0;
    for (size_t at = offset; at < offset + bytes; at += step) {
        gap = is_initialised(region, at) ? 0 : gap + step;
        if (gap < element) continue;
        if (unwritten++ == 0) first = at + step - gap;
        gap = 0;
    }
    if (unwritten == 0) return;
    Report report{"uninitialized-read",
                  site,
                  "the copy read " + describe_element(region, region.base + first, 1) +
                      ", which nothing had written",
                  {allocation_note(region),
                   {site,
                    "check that the kernel was launched, and that its threads reach every element "
                    "(lessons 02 and 03)"}}};
    if (region.element.size != 0 && unwritten > 1)
        report.text += text(", and %zu more like it", unwritten - 1);
    hold_uninitialised_read(std::move(report), region, false);
}

void hold_uninitialised_read(Report report, Region& region, bool is_error) {
    early_reads.push_back({std::move(report), &region, is_error});
}

void report_uninitialised_reads() {
    for (const EarlyRead& read : early_reads) {
        if (read.region->explained) continue;
        if (read.is_error) {
            error(read.report);
        } else if (!any_error()) {
            warning(read.report);
        }
    }
    early_reads.clear();
}

}  // namespace cuda_emulator
