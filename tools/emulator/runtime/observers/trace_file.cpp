// Writes the trace as JSON, for `./course show`.
#include <algorithm>
#include <cstdio>

#include "core/context.h"
#include "emulator/inspect.h"

namespace cuda_emulator {
namespace {

constexpr size_t most_steps_written = 20000;
constexpr size_t most_runs_written = 200000;
size_t runs_written = 0;

const char* name_of(Action action) {
    const char* const names[] = {"launch",      "copy",          "memset",   "record",
                                 "stream-wait", "host-function", "allocate", "free",
                                 "host-wait",   "clock",         "elapsed"};
    return names[static_cast<int>(action)];
}

const char* name_of(Space space) {
    const char* const names[] = {"pageable", "device", "pinned", "managed", "shared"};
    return names[static_cast<int>(space)];
}

template <class Items, class Write>
void write_list(FILE* file, const Items& items, size_t most, Write write) {
    std::fputc('[', file);
    for (size_t i = 0; i < std::min(items.size(), most); ++i) {
        if (i != 0) std::fputc(',', file);
        write(file, items[i]);
    }
    std::fputc(']', file);
}

void write_run(FILE* file, const Run& run) {
    std::fprintf(file, "[%ld,%ld,%zu,%lu,%lu,%lu,%zu,%d,%d]", run.element, run.step, run.width,
                 run.block, run.thread, run.threads, run.pass, run.write ? 1 : 0,
                 run.inside ? 1 : 0);
}

void write_range(FILE* file, const Range& range) {
    std::fprintf(file, "[%zu,%zu]", range.begin, range.end);
}

// Names are identifiers, so they need no escapes.
void write_touch(FILE* file, const Touch& touch) {
    const bool room = (runs_written += touch.runs.size()) <= most_runs_written;
    std::fprintf(
        file,
        R"({"base":%lu,"name":"%s","length":%zu,"written":%zu,"twice":%zu,"complete":%d,"runs":)",
        address_of(touch.base), touch.name.c_str(), touch.bytes / touch.element_size,
        touch.elements_written, touch.written_twice, room && touch.runs_complete ? 1 : 0);
    write_list(file, touch.runs, room ? touch.runs.size() : 0, write_run);
    std::fputs(R"(,"unwritten":)", file);
    write_list(file, touch.unwritten, touch.unwritten.size(), write_range);
    std::fputs(R"(,"rewritten":)", file);
    write_list(file, touch.rewritten, touch.rewritten.size(), write_range);
    std::fputc('}', file);
}

void write_step(FILE* file, const Step& step) {
    std::fprintf(
        file,
        R"({"action":"%s","name":"%s","stream":%d,"host_thread":%d,"event":%d,"start_event":%d,"grid":[%u,%u,%u],"block":[%u,%u,%u],"target":"%s","source":"%s","bytes":%zu,"issued":%lu,"ended":%lu,"blocking":%d,"after_default":%lu,"awaited":{)",
        name_of(step.action), step.name.c_str(), step.when.stream, step.host_thread, step.event,
        step.start_event, step.grid.x, step.grid.y, step.grid.z, step.block.x, step.block.y,
        step.block.z, name_of(step.to_space), name_of(step.from_space), step.bytes,
        step.when.issued, step.when.ended, step.when.blocking ? 1 : 0, step.when.after_default);
    if (step.when.awaited != nullptr) {
        for (const auto& [stream, issued] : *step.when.awaited)
            std::fprintf(file, R"("%d":%lu,)", stream, issued);
    }
    std::fputs(R"("-1":0},"touches":)", file);
    write_list(file, step.touches, step.touches.size(), write_touch);
    std::fputs("}\n", file);
}

}  // namespace

void write_trace(const char* name, const std::vector<Step>& steps) {
    runs_written = 0;
    FILE* file = std::fopen(name, "w");
    if (file == nullptr) return std::perror(name);
    std::fprintf(file, R"({"total":%zu,"steps":)", steps.size());
    write_list(file, steps, most_steps_written, write_step);
    std::fputs("}\n", file);
    std::fclose(file);
}

}  // namespace cuda_emulator
