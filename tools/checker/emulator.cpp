// The emulator's side of the checker: turns its trace into the one that checks read.
#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "emulator/inspect.h"
#include "harness.h"

namespace emulator = cuda_emulator;

namespace checker {

const bool traced = true;
const int seconds_for_a_call = 2;

namespace {

using emulator::Action;
using emulator::Space;

constexpr size_t most_timed_steps = 600;  // Every pair of them is a window.

std::vector<emulator::Step> recorded;
std::vector<size_t> watched_by_step;
std::set<const void*> targets;  // Of this call's copies.

struct Reading {
    double ms;
    size_t watched;
};
std::vector<Reading> readings;

// Every reading of a made-up clock moves on by a different amount. So a time that the learner's
// code returns tells which two readings it came from, and no verdict depends on any real time.
std::int64_t host_microseconds() {
    static std::int64_t now = 0;
    now += 1001 + 10 * static_cast<std::int64_t>(scramble(now + 1) % 800);
    if (readings.size() < 10'000)
        readings.push_back({static_cast<double>(now) / 1000, count_watched()});
    return now;
}

double work_milliseconds() {
    static std::uint64_t pieces = 0;
    return static_cast<double>(100 + scramble(++pieces) % 3000) / 1000;
}

void on_step(const emulator::Step& step) {
    if (step.action == Action::Copy) targets.insert(step.to);
    count_step();
}

Step::Kind kind_of(Action action) {
    if (action == Action::Launch) return Step::Launch;
    if (action == Action::Copy) return Step::Copy;
    if (action == Action::Record) return Step::Record;
    if (action == Action::Allocate) return Step::Allocate;
    if (action == Action::Free) return Step::Free;
    if (action == Action::ClockRead) return Step::ClockRead;
    return action == Action::Elapsed ? Step::Elapsed : Step::Other;
}

Step summarise(const emulator::Step& full, size_t index) {
    Step step;
    step.kind = kind_of(full.action);
    step.index = index;
    step.on_host = full.when.stream < 0;
    step.to = full.to;
    step.from = full.from;
    step.bytes = full.bytes;
    step.pinned = full.to_space == Space::Pinned || full.from_space == Space::Pinned;
    if (step.kind == Step::Copy) {
        step.pageable = full.to_space == Space::Pageable || full.from_space == Space::Pageable;
        if (is_on_host(full.from_space) && !is_on_host(full.to_space))
            step.load.uploaded = full.bytes;
        if (!is_on_host(full.from_space) && is_on_host(full.to_space))
            step.load.downloaded = full.bytes;
    }
    step.blocks = size_t{full.grid.x} * full.grid.y * full.grid.z;
    step.block_threads = size_t{full.block.x} * full.block.y * full.block.z;
    for (const emulator::Touch& touch : full.touches) {
        step.load.written += touch.elements_written * touch.element_size;
        step.writing_threads = std::max(step.writing_threads, touch.writing_threads);
        step.elements_written = std::max(step.elements_written, touch.elements_written);
        step.read += touch.bytes_read;
        if (touch.space == Space::Pinned) step.host_bytes += touch.bytes_read + touch.bytes_written;
    }
    const auto counts = [](const emulator::Traffic(&all)[3]) { return std::bit_cast<Counts>(all); };
    step.global = counts(full.counts.global);
    step.shared = counts(full.counts.shared);
    step.sectors_touched = full.counts.sectors_touched;
    step.bytes_in_flight = full.counts.bytes_in_flight;
    step.wide_read = size_t(full.counts.wide_bytes_loaded);
    return step;
}

// When a step happened, as far as the learner's code was told. Only times that count from the
// same origin can be compared.
struct Moment {
    size_t step, origin;
    double ms;
};
constexpr size_t host_origin = ~size_t{0};

using Pairs = std::set<std::pair<size_t, size_t>>;

void link_events(std::vector<Moment>& moments, Pairs& asked, const emulator::Step& elapsed) {
    const auto latest = [&](int event) {
        return std::find_if(moments.rbegin(), moments.rend(), [&](const Moment& moment) {
            return moment.origin != host_origin && recorded[moment.step].event == event;
        });
    };
    const auto start = latest(elapsed.start_event), stop = latest(elapsed.event);
    if (start == moments.rend() || stop == moments.rend()) return;
    asked.emplace(start->step, stop->step);
    if (start->origin == stop->origin) return;
    const size_t old_origin = stop->origin;
    const double shift = start->ms + elapsed.milliseconds - stop->ms;
    for (Moment& moment : moments) {
        if (moment.origin == old_origin) moment = {moment.step, start->origin, moment.ms + shift};
    }
}

std::vector<Window> find_windows() {
    std::vector<Moment> moments;
    Pairs asked;
    size_t reading = 0;
    watched_by_step.assign(recorded.size(), 0);
    for (size_t i = 0; i < recorded.size() && moments.size() < most_timed_steps; i++) {
        if (recorded[i].action == Action::Record) moments.push_back({i, i, 0});
        if (recorded[i].action == Action::Elapsed) link_events(moments, asked, recorded[i]);
        if (recorded[i].action != Action::ClockRead || reading == readings.size()) continue;
        watched_by_step[i] = readings[reading].watched;
        moments.push_back({i, host_origin, readings[reading++].ms});
    }
    std::vector<Window> windows;
    for (const Moment& stop : moments) {
        for (const Moment& start : moments) {
            if (start.step >= stop.step || start.origin != stop.origin) continue;
            windows.push_back({start.step, stop.step, stop.ms - start.ms,
                               start.origin != host_origin,
                               asked.contains({start.step, stop.step})});
        }
    }
    return windows;
}

}  // namespace

void begin_call() {
    readings.clear();
    targets.clear();
    // A sample of a large fixed grid could miss the few blocks that have work.
    const std::uint64_t counted = reads_trace ? ~std::uint64_t{0} : 65536;
    emulator::pretence = {kernels_muted, host_microseconds, work_milliseconds,
                          true,          counted,           count_instructions,
                          on_step};
    emulator::take_snapshot = follows_values ? keep_snapshot : nullptr;
    emulator::start_trace();
}

Trace end_call() {
    recorded = emulator::stop_trace();
    Trace trace;
    for (size_t i = 0; i < recorded.size(); i++) trace.steps.push_back(summarise(recorded[i], i));
    trace.windows = find_windows();
    return trace;
}

bool ends_before(const Step& first, const Step& second) {
    return emulator::happens_before(recorded[first.index].when, recorded[second.index].when);
}

size_t watched_at(const Step& reading) { return watched_by_step[reading.index]; }

size_t live_streams() { return emulator::live_streams(); }
size_t live_events() { return emulator::live_events(); }
size_t copy_targets() { return targets.size(); }

void save_trace() { emulator::write_trace_file(); }

bool any_error_diagnosed() { return emulator::any_error(); }

}  // namespace checker
