// Judges what the code did, from its trace.
#include <algorithm>
#include <cmath>

#include "harness.h"

namespace checker {
namespace {

void add(Load& sum, const Load& more) {
    sum.uploaded += more.uploaded;
    sum.downloaded += more.downloaded;
    sum.written += more.written;
}

bool inside(const Trace& trace, const Window& window, const Step& step) {
    return ends_before(trace.steps[window.start], step) &&
           ends_before(step, trace.steps[window.stop]);
}

// Work that may run during a window, and may just as well not.
const Step* straddler(const Trace& trace, const Window& window) {
    for (const Step& step : trace.steps) {
        if (step.is_work() && !inside(trace, window, step) &&
            !ends_before(step, trace.steps[window.start]) &&
            !ends_before(trace.steps[window.stop], step))
            return &step;
    }
    return nullptr;
}

const char* noun(const Load& load) {
    return load.uploaded != 0     ? "the copy to the GPU"
           : load.downloaded != 0 ? "the copy back to the host"
                                  : "the kernel";
}

// How much `a` has that `b` lacks.
Load excess(const Load& a, const Load& b) {
    const auto over = [](size_t x, size_t y) { return x > y ? x - y : 0; };
    return {over(a.uploaded, b.uploaded), over(a.downloaded, b.downloaded),
            over(a.written, b.written)};
}

bool empty(const Load& load) { return load.uploaded + load.downloaded + load.written == 0; }

}  // namespace

Load total_load(const Trace& trace) {
    Load sum;
    for (const Step& step : trace.steps) add(sum, step.load);
    return sum;
}

Load load_in(const Trace& trace, const Window& window) {
    Load sum;
    for (const Step& step : trace.steps) {
        if (inside(trace, window, step)) add(sum, step.load);
    }
    return sum;
}

void expect_finished(const Trace& trace, const Storage& array) {
    if (array.memory == Memory::Device) return;
    if (const size_t n = array.shape.length();
        array.element_bytes > 1 && n != 0 && total_load(trace).downloaded == n) {
        fail("bytes",
             "The copy back moves only %zu of the %zu bytes of `%s`. Its size is in bytes: n * "
             "sizeof(%s).",
             n, n * array.element_bytes, array.name,
             array.element_bytes == 4 ? "float" : "an element");
    }
    const auto last = std::find_if(trace.steps.rbegin(), trace.steps.rend(),
                                   [](const Step& step) { return step.on_host; });
    for (const Step& step : trace.steps) {
        if (step.load.downloaded == 0 && (step.host_bytes == 0 || step.load.written == 0)) continue;
        if (last != trace.steps.rend() && ends_before(step, *last)) continue;
        fail("no-wait",
             "Your function returns while %s may still be writing `%s`. Queued work is done only "
             "once the host has waited for it.",
             noun(step.load), array.name);
    }
}

void expect_threads(const Trace& trace, size_t threads) {
    size_t most = 0, results = 0;
    for (const Step& step : trace.steps) {
        most = std::max(most, step.writing_threads);
        results = std::max(results, step.elements_written);
    }
    if (most >= threads) return;
    if (results < threads) return expect_readers(trace, threads);
    fail("too-few-threads",
         "The result is right, but only %zu thread%s wrote any of it. Give each thread its own "
         "share of the elements.",
         most, most == 1 ? "" : "s");
}

void expect_all_freed(const Trace& trace) {
    for (const Step& made : trace.steps) {
        const auto frees = [&](const Step& step) {
            return step.kind == Step::Free && step.to == made.to && step.index > made.index;
        };
        if (made.kind != Step::Allocate || std::ranges::any_of(trace.steps, frees)) continue;
        fail("leak", "An allocation of %zu bytes is never freed. Each needs its own %s.",
             made.bytes, made.pinned ? "cudaFreeHost" : "cudaFree");
    }
}

bool same_time(double a_ms, double b_ms) {
    return std::fabs(a_ms - b_ms) <= 1e-4 + 1e-6 * std::fabs(b_ms);
}

bool holds_only(const Trace& trace, const Window& window, Load load) {
    const Load held = load_in(trace, window);
    return straddler(trace, window) == nullptr && empty(excess(held, load)) &&
           empty(excess(load, held));
}

void expect_only(const Trace& trace, const char* name, const Window& window, Load load) {
    if (const Step* step = straddler(trace, window)) {
        if (window.by_events) {
            fail("other-stream", "For %s, the events are not in the same stream as %s.", name,
                 noun(step->load));
        }
        if (step->index < window.start) {
            fail("earlier-work",
                 "For %s, the clock starts while earlier work may still be running, so that work "
                 "gets timed too. Wait for the GPU before the first reading.",
                 name);
        }
        fail("no-wait",
             "For %s, the clock stops while %s may still be running. Wait for the GPU before the "
             "second reading.",
             name, noun(step->load));
    }
    const char* ends = window.by_events ? "events" : "clock readings";
    const Load held = load_in(trace, window);
    if (const Load missing = excess(load, held); !empty(missing)) {
        fail("misses-work", "For %s, %s should lie between the two %s, and does not.", name,
             noun(missing), ends);
    }
    if (const Load extra = excess(held, load); !empty(extra)) {
        fail("extra-work", "For %s, too much lies between the two %s: %s%s.", name, ends,
             noun(extra), noun(extra) == noun(load) && !empty(load) ? ", more than once" : "");
    }
}

Window expect_time(const Trace& trace, const char* name, double ms, Timer timer, Load load) {
    const bool by_events = timer == Timer::Events;
    const char* source = by_events ? "two events" : "two readings of the host's clock";
    std::vector<Window> usable, matching;
    for (const Window& window : trace.windows) {
        if (window.by_events == by_events) usable.push_back(window);
    }
    if (usable.empty()) fail("not-measured", "Nothing was measured: %s needs %s.", name, source);
    if (std::isnan(ms)) fail("not-measured", "%s is not set. Store the time in it.", name);
    for (const Window& window : usable) {
        if (!same_time(ms, window.ms)) continue;
        if (holds_only(trace, window, load)) return window;
        matching.push_back(window);
    }
    if (!matching.empty()) expect_only(trace, name, matching.front(), load);

    for (const Window& window : usable) {
        if (same_time(-ms, window.ms))
            fail("backwards", "The start and the stop are swapped, so %s is negative.", name);
        if (same_time(ms * 1e3, window.ms))
            fail("wrong-unit", "%s is in seconds. Multiply by 1,000 for milliseconds.", name);
        if (same_time(ms / 1e3, window.ms) || same_time(ms / 1e6, window.ms))
            fail("wrong-unit", "%s is %.0f times too large for milliseconds.", name,
                 ms / window.ms);
    }
    for (const Window& window : usable) {
        if (ms != std::floor(window.ms)) continue;
        fail("rounded-time",
             "The fraction of a millisecond is lost from %s. Most kernels would take 0.", name);
    }
    fail("not-measured", "The value of %s is not the time between %s.%s", name, source,
         by_events ? "" : " Keep the readings in doubles: a float has too few digits.");
}

}  // namespace checker
