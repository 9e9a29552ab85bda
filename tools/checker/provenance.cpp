// Judges whether kernels worked a result out, by what they found in memory and what they left.
//
// Random values are their own labels: they can be followed through any copy, and through the host.
#include <algorithm>
#include <cstring>
#include <set>
#include <string_view>
#include <utility>

#include "harness.h"

namespace checker {
namespace {

constexpr size_t most_bytes = size_t{48} << 20, most_samples = 24, fewest_samples = 8;

struct Snapshot {
    std::string bytes;
    bool after;
};
std::vector<Snapshot> snapshots;
size_t bytes_seen = 0;

using Samples = std::set<std::string_view>;

bool contains(std::string_view bytes, std::string_view sample) {
    return memmem(bytes.data(), bytes.size(), sample.data(), sample.size()) != nullptr;
}

// Small numbers and round ones are everywhere.
bool is_distinctive(std::string_view run) {
    return std::ranges::count_if(run, [](char byte) { return byte != 0 && byte != -1; }) >= 3;
}

// Some runs of `width` bytes that start at an element, from all over an array.
Samples sample(std::string_view bytes, size_t element_bytes, size_t width, bool any = false) {
    Samples samples;
    const size_t starts = bytes.size() < width ? 0 : (bytes.size() - width) / element_bytes + 1;
    for (size_t i = 0; starts != 0 && i < 8 * most_samples && samples.size() < most_samples; i++) {
        const std::string_view run = bytes.substr(scramble(i) % starts * element_bytes, width);
        if (any || is_distinctive(run)) samples.insert(run);
    }
    return samples;
}

const Snapshot* first_with(std::string_view sample) {
    const auto found = std::ranges::find_if(
        snapshots, [&](const Snapshot& one) { return contains(one.bytes, sample); });
    return found != snapshots.end() ? &*found : nullptr;
}

// Part of a result is a kernel's work if it was there when the kernel ended, and never before.
// Where the values are the inputs' own, as in a reversal, the work is their order.
bool was_made_elsewhere(const Storage& array, bool host_may_finish) {
    const std::string result = array.bytes_now();
    for (size_t width = std::max<size_t>(4, array.element_bytes); width <= 16; width *= 2) {
        Samples samples = sample(result, array.element_bytes, width);
        std::erase_if(samples, [](std::string_view run) {
            return std::ranges::any_of(live_arrays(), [&](const Storage* one) {
                return contains(one->bytes_at_first, run);
            });
        });
        if (samples.size() < fewest_samples) continue;
        const size_t by_kernels = std::ranges::count_if(samples, [&](std::string_view run) {
            const Snapshot* first = first_with(run);
            return first != nullptr ? first->after : host_may_finish;
        });
        return 8 * by_kernels < samples.size();
    }
    return false;
}

// The host may move an input's values about, but kernels must get them.
bool reached_no_kernel(const Storage& input) {
    const bool on_gpu = input.memory == Memory::Device;
    if (!on_gpu && input.element_bytes < 4) return false;  // It may have been widened.
    const size_t width = std::max<size_t>(4, input.element_bytes);
    const Samples samples = sample(input.bytes_at_first, input.element_bytes, width, on_gpu);
    return 8 * size_t(std::ranges::count_if(samples, first_with)) < samples.size();
}

// The largest input, that is: a filter may be prepared on the host.
bool host_kept_an_input(const Trace& trace, const Storage& result) {
    std::vector<const Storage*> inputs = live_arrays();
    std::erase_if(inputs, [](const Storage* one) {
        return one->shape.length() < 16 || one->is_blank(one->bytes_at_first.data());
    });
    const auto size = [](const Storage* one) { return one->bytes_at_first.size(); };
    const auto was_fetched = [&](const Storage* one) {
        size_t bytes = 0;
        for (const Step& step : trace.steps) bytes += one->holds(step.from) ? step.bytes : 0;
        return one->memory == Memory::Device && 2 * bytes >= size(one);
    };
    const auto is_kept = [](const Storage* one) { return reached_no_kernel(*one); };
    for (const Storage* one : inputs) {
        if (size(one) == size(std::ranges::max(inputs, {}, size)) && was_fetched(one) &&
            is_kept(one))
            return true;
    }
    // Nothing shows which of its own arrays the host has read. The result's may be just room.
    const auto is_the_hosts = [&](const Storage* one) {
        return one != &result && one->memory != Memory::Device;
    };
    return std::ranges::any_of(inputs, is_the_hosts) && std::ranges::all_of(inputs, is_kept);
}

// The host sent up most of a result after something had come down, and no kernel followed.
bool was_uploaded(const Trace& trace, const Storage& array) {
    size_t bytes = 0;
    bool has_read = false;
    for (const Step& step : trace.steps) {
        if (has_read && array.holds(step.to)) bytes += step.load.uploaded;
        if (step.load.written != 0) bytes = 0;
        has_read |= step.load.downloaded != 0;
    }
    return array.memory == Memory::Device && 2 * bytes > array.bytes_at_first.size();
}

}  // namespace

void forget_snapshots() {
    snapshots.clear();
    bytes_seen = 0;
}

void keep_snapshot(const void* start, size_t size, bool after) {
    bytes_seen += size;
    if (bytes_seen > most_bytes) return;
    std::string bytes(static_cast<const char*>(start), size);
    // Code may work in doubles on a check's floats, so each double is there as a float too.
    bytes.resize(size + size / 8 * 4);
    char* const data = bytes.data();
    for (size_t i = 0; i < size / 8; i++) {
        double wide = 0;
        std::memcpy(&wide, data + 8 * i, 8);
        const auto narrow = static_cast<float>(wide);
        std::memcpy(data + size + 4 * i, &narrow, 4);
    }
    snapshots.push_back({std::move(bytes), after});
}

void expect_made_by_kernels(const Trace& trace, const Storage& array) {
    if (!traced) return;
    // The host may add up a reduction's partial results, if it is to have the total.
    const bool host_may_finish = array.memory != Memory::Device &&
                                 std::ranges::any_of(live_arrays(), [&](const Storage* one) {
                                     return one->shape.length() >= 4 * array.shape.length();
                                 });
    const bool needs_no_kernel = std::exchange(kernels_muted, false);
    const bool is_followed = follows_values && bytes_seen <= most_bytes;
    if (needs_no_kernel || was_uploaded(trace, array) ||
        (is_followed && was_made_elsewhere(array, host_may_finish))) {
        fail("host-work", "`%s` is right, but the host worked it out. A kernel must do that.",
             array.name);
    }
    if (is_followed && host_kept_an_input(trace, array)) {
        fail("host-work",
             "`%s` is right, but the host worked on the input, and no kernel got its values. A "
             "kernel must do that work.",
             array.name);
    }
    wants_muted_run = true;
}

}  // namespace checker
