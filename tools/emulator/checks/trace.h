// Keeps the trace that emulator/inspect.h offers.
#pragma once

#include <algorithm>

#include "machine/observer.h"

namespace cuda_emulator {

void write_trace(const char* name, const std::vector<Step>& steps);  // trace_file.cpp

class Trace : public Observer {
public:
    bool tracing = false;
    std::vector<Step> steps;

    void host_acted(const Step& step) override {
        if (!tracing) return;
        thread_local const int host_thread = host_threads_++;
        steps.emplace_back(step).host_thread = host_thread;
        if (pretence.on_step != nullptr) pretence.on_step(step);
    }
    void queued(const WorkPointer& work) override { host_acted(work->step); }

    void work_began(const Work& work) override {
        const auto step = std::partition_point(steps.begin(), steps.end(), [&](const Step& one) {
            return one.when.issued < work.step.when.issued;
        });
        const bool found = step != steps.end() && step->when.issued == work.step.when.issued;
        running_step_ = found ? step - steps.begin() : none;
        if (found) memory_observers.push_back(this);
    }

    void memory_accessed(Warp& warp, const WarpAccess& access) override {
        const Region& region = *access.region;
        if (region.space == Space::Shared) return;
        if (access.kind != Access::Read)
            return access.each(warp,
                               [&](Region&, size_t, const Access& one) { record(region, one); });
        steps[running_step_].touches[touch_of(region, access.bytes)].bytes_read +=
            size_t{access.bytes} * __builtin_popcount(access.lanes);
    }
    void strayed(Region* region, const Access& access) override {
        if (region != nullptr && running_step_ != none && region->space != Space::Shared)
            record(*region, access);
    }

    void work_ended(const Work& work) override {
        if (running_step_ == none) return;
        Step& step = steps[std::exchange(running_step_, none)];
        step.when.ended = work.step.when.ended;
        step.counts = work.counts;
        step.first_block = std::move(work.first_block);
        for (size_t i = 0; i < tallies_.size() && settings().trace_file != nullptr; ++i) {
            step.touches[i].unwritten = ranges_written(tallies_[i].writes, 0);
            step.touches[i].rewritten = ranges_written(tallies_[i].writes, 2);
        }
        tallies_.clear();
    }

    void finished(int) override {
        work_ended({});  // The program may be ending in the middle of a launch.
        if (settings().trace_file != nullptr) write_trace(settings().trace_file, steps);
    }

private:
    static constexpr size_t most_runs = 4096, most_runs_outside = 256, none = ~size_t{0};

    // The running launch's counts behind each of its touches.
    struct Tally {
        struct Passes {  // Of one access in the code, in the running block.
            const void* code;
            std::vector<size_t> by_thread;
            std::vector<size_t> last_run;  // By pass.
        };
        size_t runs_outside = 0;
        std::vector<std::uint8_t> writes;  // For each element, up to 2.
        std::uint64_t block = 0;
        std::vector<Passes> passes;
        std::vector<bool> wrote;  // By thread of that block.
    };

    static Tally::Passes& passes_of(Tally& tally, const void* code) {
        if (tally.block != running->block->serial) {
            tally.block = running->block->serial;
            tally.passes.clear();
            tally.wrote.assign(running_launch().threads(), false);
        }
        for (Tally::Passes& passes : tally.passes) {
            if (passes.code == code) return passes;
        }
        return tally.passes.emplace_back(
            Tally::Passes{code, std::vector<size_t>(running_launch().threads()), {}});
    }

    static void count_writes(Touch& touch, Tally& tally, const Run& access, bool may_repeat) {
        if (tally.writes.empty()) tally.writes.resize(touch.bytes / touch.element_size + 1);
        const auto first = static_cast<size_t>(access.element);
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

    static bool extend(Run& run, const Run& access) {
        if (run.inside != access.inside || run.thread + run.threads != access.thread) return false;
        if (run.threads == 1) run.step = access.element - run.element;
        if (run.element + run.step * static_cast<std::int64_t>(run.threads) != access.element)
            return false;
        ++run.threads;
        return true;
    }

    static void add_to_runs(Touch& touch, Tally& tally, Tally::Passes& passes, const Run& access) {
        const size_t last =
            access.pass < passes.last_run.size() ? passes.last_run[access.pass] : ~size_t{0};
        if (last < touch.runs.size() && extend(touch.runs[last], access)) return;
        if (access.inside ? touch.runs.size() >= most_runs
                          : ++tally.runs_outside > most_runs_outside) {
            touch.runs_complete = false;
            return;
        }
        if (passes.last_run.size() <= access.pass)
            passes.last_run.resize(access.pass + 1, ~size_t{0});
        passes.last_run[access.pass] = touch.runs.size();
        touch.runs.push_back(access);
    }

    static std::vector<Range> ranges_written(const std::vector<std::uint8_t>& writes,
                                             std::uint8_t times) {
        std::vector<Range> ranges;
        for (size_t i = 0; i + 1 < writes.size() && ranges.size() < most_runs; ++i) {
            if (writes[i] != times) continue;
            if (ranges.empty() || ranges.back().end != i) ranges.push_back({i, i});
            ++ranges.back().end;
        }
        return ranges;
    }

    size_t touch_of(const Region& region, size_t access_bytes) {
        std::vector<Touch>& touches = steps[running_step_].touches;
        size_t index = 0;
        while (index < touches.size() && touches[index].base != region.base) ++index;
        if (index == touches.size()) {
            const size_t element = region.element.size != 0 ? region.element.size : access_bytes;
            touches.push_back({region.base, region.size, region.space,
                               region.name != nullptr ? region.name : "", element});
            tallies_.emplace_back();
        }
        return index;
    }

    void record(const Region& region, const Access& access) {
        const size_t index = touch_of(region, access.bytes);
        Touch& touch = steps[running_step_].touches[index];
        const bool write = access.kind != Access::Read,
                   inside = region.holds(access.address, access.bytes);
        (write ? touch.bytes_written : touch.bytes_read) += access.bytes;
        if (!write && inside) return;

        const auto size = static_cast<std::int64_t>(touch.element_size),
                   offset = static_cast<std::int64_t>(region.offset(access.address));
        Tally& tally = tallies_[index];
        Tally::Passes& passes = passes_of(tally, access.code);
        const unsigned thread = running->id;
        const Run run{(offset < 0 ? offset - size + 1 : offset) / size,
                      0,
                      std::max<size_t>(access.bytes / size, 1),
                      running->block->id,
                      thread,
                      1,
                      passes.by_thread[thread]++,
                      write,
                      inside};
        if (settings().trace_file != nullptr) add_to_runs(touch, tally, passes, run);
        if (!write) return;
        if (!tally.wrote[thread]) ++touch.writing_threads;
        tally.wrote[thread] = true;
        // Atomics, and a struct's members one by one, do not write an element twice.
        if (inside)
            count_writes(touch, tally, run,
                         access.kind != Access::Write || access.bytes < touch.element_size);
    }

    std::vector<Tally> tallies_;
    size_t running_step_ = none;
    int host_threads_ = 0;
};

Trace& the_trace();

void start_trace() {
    const Locked locked;
    the_trace().steps.clear();
    the_trace().tracing = true;
}

std::vector<Step> stop_trace() {
    const Locked locked;
    finish_queued_work();
    announce(&Observer::paused);
    the_trace().tracing = settings().trace_file != nullptr;  // One for a file goes on to the end.
    return the_trace().steps;
}

void write_trace_file() {
    const Locked locked;
    the_trace().finished(0);
}

}  // namespace cuda_emulator
