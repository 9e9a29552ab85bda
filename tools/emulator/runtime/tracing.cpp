#include "tracing.h"

#include <algorithm>

namespace cuda_emulator {

bool tracing = false;

namespace {

constexpr size_t most_runs = 4096, most_runs_outside = 256;

EMULATOR_STATE std::vector<Step> steps;
size_t steps_before = 0;  // In earlier traces.
size_t running_step = 0;
int host_threads = 0;

// The running launch's counts behind each of its touches.
struct Tally {
    struct Passes {  // Of one access in the code, in the running block.
        const void* caller;
        std::vector<size_t> by_thread;
        std::vector<size_t> last_run;  // By pass.
    };
    size_t runs_outside = 0;
    std::vector<std::uint8_t> writes;  // For each element, up to 2.
    std::uint64_t block = 0;
    std::vector<Passes> passes;
    std::vector<bool> wrote;  // By thread of that block.
};
EMULATOR_STATE std::vector<Tally> tallies;

Step* add_step(Action action, const char* name, size_t actor, const Clock& clock) {
    thread_local const int host_thread = host_threads++;
    Step& step = steps.emplace_back();
    step.action = action;
    step.name = name;
    step.host_thread = host_thread;
    step.actor = actor;
    step.clock = clock.ticks;
    return &step;
}

Tally::Passes& passes_of(Tally& tally, const void* caller) {
    if (tally.block != running.block_serial) {
        tally.block = running.block_serial;
        tally.passes.clear();
        tally.wrote.assign(running.threads, false);
    }
    for (Tally::Passes& passes : tally.passes) {
        if (passes.caller == caller) return passes;
    }
    return tally.passes.emplace_back(
        Tally::Passes{caller, std::vector<size_t>(running.threads), {}});
}

void count_writes(Touch& touch, Tally& tally, const Run& access, bool may_repeat) {
    if (tally.writes.empty()) tally.writes.resize(touch.bytes / touch.element_size + 1);
    const auto first = static_cast<size_t>(access.element);
    if (touch.elements_written == 0 || first < touch.first_written) touch.first_written = first;
    touch.last_written = std::max(touch.last_written, first + access.width - 1);
    for (size_t i = first; i < first + access.width; ++i) {
        if (tally.writes[i] == 0) {
            ++touch.elements_written;
            tally.writes[i] = 1;
        } else if (tally.writes[i] == 1 && !may_repeat) {
            ++touch.written_twice;
            tally.writes[i] = 2;
        }
    }
}

bool extend(Run& run, const Run& access) {
    if (run.inside != access.inside || run.thread + run.threads != access.thread) return false;
    if (run.threads == 1) run.step = access.element - run.element;
    if (run.element + run.step * static_cast<std::int64_t>(run.threads) != access.element)
        return false;
    ++run.threads;
    return true;
}

void add_to_runs(Touch& touch, Tally& tally, Tally::Passes& passes, const Run& access) {
    const size_t last =
        access.pass < passes.last_run.size() ? passes.last_run[access.pass] : ~size_t{0};
    if (last < touch.runs.size() && extend(touch.runs[last], access)) return;
    if (access.inside ? touch.runs.size() >= most_runs : ++tally.runs_outside > most_runs_outside) {
        touch.runs_complete = false;
        return;
    }
    if (passes.last_run.size() <= access.pass) passes.last_run.resize(access.pass + 1, ~size_t{0});
    passes.last_run[access.pass] = touch.runs.size();
    touch.runs.push_back(access);
}

std::vector<Range> ranges_written(const std::vector<std::uint8_t>& writes, std::uint8_t times) {
    std::vector<Range> ranges;
    for (size_t i = 0; i + 1 < writes.size() && ranges.size() < most_runs; ++i) {
        if (writes[i] != times) continue;
        if (ranges.empty() || ranges.back().end != i) ranges.push_back({i, i});
        ++ranges.back().end;
    }
    return ranges;
}

}  // namespace

Step* trace_host(Action action, const char* name) {
    if (!tracing) return nullptr;
    Step* step = add_step(action, name, 0, host_clock());
    host_clock().advance(0);
    return step;
}

Step* trace_work(Action action, const char* name, const Work& work) {
    if (!tracing) return nullptr;
    Step* step = add_step(action, name, work.stream->actor, work.clock);
    step->stream = work.stream->number;
    return step;
}

size_t next_trace_step() { return tracing ? steps_before + steps.size() : ~size_t{0}; }

void trace_launch_running(size_t step) { running_step = step - steps_before; }

void trace_access(const Region& region, const Access& access) {
    if (running_step >= steps.size() || region.space == Space::Shared) return;
    std::vector<Touch>& touches = steps[running_step].touches;
    size_t index = 0;
    while (index < touches.size() && touches[index].base != region.base) ++index;
    if (index == touches.size()) {
        Touch& touch = touches.emplace_back();
        touch.base = region.base;
        touch.bytes = region.size;
        touch.space = region.space;
        touch.name = region.name != nullptr ? region.name : "";
        touch.element_size = region.element.size != 0 ? region.element.size : access.bytes;
        tallies.emplace_back();
    }
    Touch& touch = touches[index];
    const bool write = access.kind != Access::Read,
               inside = region.holds(access.address, access.bytes);
    (write ? touch.bytes_written : touch.bytes_read) += access.bytes;
    if (access.bytes >= 16)
        (write ? touch.wide_bytes_written : touch.wide_bytes_read) += access.bytes;
    if (!inside) ++touch.out_of_bounds;
    if (!write && inside) return;

    const auto size = static_cast<std::int64_t>(touch.element_size),
               offset = static_cast<std::int64_t>(region.offset(access.address));
    Tally& tally = tallies[index];
    Tally::Passes& passes = passes_of(tally, access.caller);
    const ThreadId id = running.id;
    const Run run{(offset < 0 ? offset - size + 1 : offset) / size,
                  0,
                  std::max<size_t>(access.bytes / size, 1),
                  id.block,
                  id.thread,
                  1,
                  passes.by_thread[id.thread]++,
                  write,
                  inside};
    add_to_runs(touch, tally, passes, run);
    if (!write) return;
    if (!tally.wrote[id.thread]) ++touch.writing_threads;
    tally.wrote[id.thread] = true;
    touch.most_passes = std::max(touch.most_passes, run.pass + 1);
    // Atomics, and a struct's members one by one, do not write an element twice.
    if (inside)
        count_writes(touch, tally, run,
                     access.kind != Access::Write || access.bytes < touch.element_size);
}

void trace_launch_ended() {
    for (size_t i = 0; i < tallies.size(); ++i) {
        Touch& touch = steps[running_step].touches[i];
        touch.unwritten = ranges_written(tallies[i].writes, 0);
        touch.rewritten = ranges_written(tallies[i].writes, 2);
    }
    tallies.clear();
}

const std::vector<Step>& traced_steps() { return steps; }

void start_trace() {
    const Locked locked;
    steps_before += steps.size();
    steps.clear();
    tracing = true;
}

std::vector<Step> stop_trace() {
    const Locked locked;
    finish_queued_work();
    report_suspect_timers();
    // A trace for a file goes on to the program's end.
    tracing = settings().trace_file != nullptr;
    return steps;
}

bool happens_before(const Step& first, const Step& second) {
    if (first.actor == second.actor) return first.clock[first.actor] < second.clock[first.actor];
    return first.actor < second.clock.size() &&
           first.clock[first.actor] <= second.clock[first.actor];
}

}  // namespace cuda_emulator
