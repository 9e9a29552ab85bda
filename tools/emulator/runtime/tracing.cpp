#include "tracing.h"

#include <algorithm>

namespace cuda_emulator {

bool tracing = false;

namespace {

constexpr std::int64_t marked_at_each_end = 256;
constexpr size_t most_marks = 4096;

EMULATOR_STATE std::vector<Step> steps;
size_t steps_before = 0;  // In earlier traces.
size_t running_step = 0;
int host_threads = 0;

// The running launch's counts behind each of its touches.
struct Tally {
    struct Passes {
        const void* caller;
        std::vector<size_t> by_thread;
    };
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

size_t count_pass(Touch& touch, Tally& tally, const void* caller) {
    if (tally.block != running.block_serial) {
        tally.block = running.block_serial;
        tally.passes.clear();
        tally.wrote.assign(running.threads, false);
    }
    if (!tally.wrote[running.id.thread]) ++touch.writing_threads;
    tally.wrote[running.id.thread] = true;
    auto passes = std::find_if(tally.passes.begin(), tally.passes.end(),
                               [&](const auto& known) { return known.caller == caller; });
    if (passes == tally.passes.end())
        passes = tally.passes.insert(passes, {caller, std::vector<size_t>(running.threads)});
    const size_t pass = passes->by_thread[running.id.thread]++;
    touch.most_passes = std::max(touch.most_passes, pass + 1);
    return pass;
}

void count_writes(Touch& touch, Tally& tally, const Mark& mark, bool atomic) {
    if (tally.writes.empty()) tally.writes.resize(touch.bytes / touch.element_size + 1);
    const auto first = static_cast<size_t>(mark.element);
    if (touch.elements_written == 0 || first < touch.first_written) touch.first_written = first;
    touch.last_written = std::max(touch.last_written, first + mark.elements - 1);
    for (size_t i = first; i < first + mark.elements; ++i) {
        if (tally.writes[i] == 0) ++touch.elements_written;
        if (tally.writes[i] == 1 && !atomic) ++touch.written_twice;
        tally.writes[i] = tally.writes[i] == 0 ? 1 : 2;
    }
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

void trace_launch_running(size_t step) {
    running_step = step - steps_before;
    tallies.clear();
}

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
    const Mark mark{(offset < 0 ? offset - size + 1 : offset) / size,
                    std::max<size_t>(access.bytes / size, 1),
                    running.id.block,
                    running.id.thread,
                    write ? count_pass(touch, tallies[index], access.caller) : 0,
                    write};
    // Writing a struct's members one by one is not writing it twice.
    if (write && inside)
        count_writes(touch, tallies[index], mark,
                     access.kind != Access::Write || access.bytes < touch.element_size);
    const bool near_an_end =
        mark.element < marked_at_each_end ||
        mark.element >= static_cast<std::int64_t>(touch.bytes) / size - marked_at_each_end;
    if (near_an_end && touch.marks.size() < most_marks) touch.marks.push_back(mark);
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
