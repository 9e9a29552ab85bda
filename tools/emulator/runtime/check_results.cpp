// What becomes of a kernel's results: partial-write and unused-result.
#include <algorithm>

#include "checks.h"

namespace cuda_emulator {
namespace {

Site last_writing_launch = nullptr;
const char* last_writing_kernel = nullptr;
bool results_read = false;

// A launch that wrote without gaps may have stopped short by mistake: if its last thread had work
// too, or if what is left is less than one vector.
void track_prefix(Region& region) {
    const Launch& launch = *running.launch;
    const Use& use = region.use;
    Results& results = region.results;
    results.present = true;
    results.latest_begin = std::max(results.latest_begin, use.written_begin);
    if (use.written_end > results.prefix_end) results.short_launch = nullptr;
    if (use.written_begin > results.prefix_end ||
        use.written_bytes < use.written_end - use.written_begin)
        return;
    if (use.written_begin != 0 && use.written_end < results.prefix_end) return;
    results.prefix_end = use.written_end;
    results.short_launch = nullptr;
    if (results.latest_begin >= use.written_end || use.written_end == region.size) return;
    if (use.last_writer + 1 == launch.blocks() * launch.threads()) {
        results.short_by_less_than = launch.threads() * use.widest_write;
        results.short_advice =
            describe_launch(launch) +
            " are too few; round the block count up, as (n + threads - 1) / threads (lesson 02)";
    } else if (use.widest_write >= 16 && region.size - use.written_end < use.widest_write) {
        results.short_by_less_than = use.widest_write;
        results.short_advice =
            "they are too few to fill a vector, so do them one by one (lesson 09)";
    } else {
        return;
    }
    results.short_launch = running.site;
}

}  // namespace

void note_launch_results() {
    bool wrote = false, read_results = false;
    for (Region* region : used_regions()) {
        if (region->space == Space::Shared) continue;
        read_results = read_results || (region->use.read && region->results.present);
        if (region->use.written_bytes == 0) continue;
        track_prefix(*region);
        wrote = true;
    }
    // A kernel that prints, or that only reads and asserts, is where results end up.
    if (running.printed_bytes != 0 || (read_results && !wrote)) results_read = true;
    if (running.printed_bytes != 0 && program_ended) {
        warning(
            {"unused-result",
             running.site,
             text("the program ended without waiting for the kernel `%s`, so what it printed is "
                  "lost",
                  running.launch->name),
             {{running.site,
               "a launch returns at once; call cudaDeviceSynchronize() after it (lesson 04)"}}});
    }
    if (!wrote) return;
    last_writing_launch = running.site;
    last_writing_kernel = running.launch->name;
}

void note_overwritten(Region& region, size_t offset, size_t bytes) {
    if (bytes == region.size) region.results = {};
    if (offset + bytes > region.results.prefix_end) region.results.short_launch = nullptr;
}

void note_results_consumed() { results_read = true; }

void note_results_moved(const Region& from, Region& to) {
    to.results.present |= from.results.present;
}

// `site` is the copy's, or null where the host reads the memory itself.
void note_results_read(Region& region, size_t offset, size_t bytes, Site site) {
    Results& results = region.results;
    if (!results.present) return;
    results_read = true;
    if (results.short_launch == nullptr && site == nullptr) results.present = false;
    if (results.short_launch == nullptr || offset + bytes <= results.prefix_end) return;
    const size_t tail = (site != nullptr ? offset + bytes : region.size) - results.prefix_end;
    if (tail < results.short_by_less_than && !any_error()) {
        const size_t element = std::max<size_t>(region.element.size, 1);
        warning({"partial-write",
                 results.short_launch,
                 text("the launch wrote only the first %zu of %s; the last %zu had no thread",
                      results.prefix_end / element, describe(region).c_str(),
                      (tail + element - 1) / element),
                 {{site != nullptr ? site : here(), "the unwritten part is read back here"},
                  {results.short_launch, results.short_advice}}});
        region.explained = true;
    }
    results.short_launch = nullptr;
}

void check_results_used() {
    if (last_writing_launch == nullptr || results_read) return;
    warning({"unused-result",
             last_writing_launch,
             text("the kernel `%s` wrote results, and the program never read them",
                  last_writing_kernel),
             {{last_writing_launch,
               "results stay on the device until a cudaMemcpy with cudaMemcpyDeviceToHost fetches "
               "them (lesson 01)"}}});
}

}  // namespace cuda_emulator
