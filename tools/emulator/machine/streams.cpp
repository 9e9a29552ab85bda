#include "machine/streams.h"

#include <algorithm>
#include <set>

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {

std::atomic<size_t> queued_work;
size_t busy_streams = 0;
std::uint64_t work_issued = 0;
cudaError_t sticky_error = cudaSuccess;
Pretence pretence;
EMULATOR_STATE std::vector<Observer*> memory_observers;
bool program_keeps_time = false;

namespace {

using Queue = std::map<std::uint64_t, WorkPointer>;  // By when it was issued.

EMULATOR_STATE Stream default_stream{0, true};
EMULATOR_STATE std::set<Stream*> streams;
EMULATOR_STATE std::set<Stream*> ahead_of_default;  // Blocking, with work since its last.
EMULATOR_STATE Queue queue;
int streams_made = 0;
size_t own_streams = 0;  // Those that host threads have without asking.
std::uint64_t now = 0;
constexpr size_t most_queued = 200'000;

void learn(Moment& moment, const std::shared_ptr<const Moment::ByStream>& more) {
    if (moment.awaited == nullptr) moment.awaited = more;
    if (more == nullptr || more == moment.awaited) return;
    auto both = std::make_shared<Moment::ByStream>(*moment.awaited);
    for (const auto& [stream, issued] : *more) (*both)[stream] = std::max((*both)[stream], issued);
    moment.awaited = both;
}

// The work that has not ended, of these and all that they need.
Queue unfinished(Works waiting) {
    Queue found;
    while (!waiting.empty()) {
        const WorkPointer work = std::move(waiting.back());
        waiting.pop_back();
        if (work != nullptr && !work->has_ended() &&
            found.emplace(work->step.when.issued, work).second)
            waiting.insert(waiting.end(), work->needs.begin(), work->needs.end());
    }
    return found;
}

void run(Work& work) {
    memory_observers.clear();
    announce(&Observer::work_began, work);
    if (sticky_error == cudaSuccess && work.run) work.run(work);
    report_faults();
    work.step.when.ended = ++now;
    announce(&Observer::work_ended, work);
    if (!work.is_upload_tail) --queued_work;
    work.needs.clear();
    work.run = nullptr;
    queue.erase(work.step.when.issued);
    if (--work.stream->queued == 0) --busy_streams;
}

// A GPU's queue is not endless either. What runs early can no longer show a missing wait.
void make_room(Site site) {
    static bool told = false;
    if (!std::exchange(told, true)) {
        remark(
            {site, text("%zu pieces of work are queued, which is the limit, so the oldest now run "
                        "without a wait; if this loop never ends, press Ctrl-C",
                        most_queued)});
    }
    Works oldest = everything_queued();
    oldest.resize(most_queued / 2);
    run_unasked(oldest);
}

}  // namespace

void run_unasked(const Works& works) {
    for (const auto& [issued, work] : unfinished(works)) {
        if (!work->has_ended()) run(*work);
    }
    announce(&Observer::waited);
}

bool happens_before(const Moment& first, const Moment& second) {
    if (first.issued >= second.issued) return false;
    if (first.ended < second.issued || first.stream == second.stream) return true;
    if (first.blocking && first.issued <= second.after_default) return true;
    if (second.awaited == nullptr) return false;
    const auto known = second.awaited->find(first.stream);
    return known != second.awaited->end() && first.issued <= known->second;
}

Stream& create_stream(bool blocking) {
    return **streams.insert(new Stream{++streams_made, blocking}).first;
}

// The stream itself stays, so that its work ends and no later stream gets its address.
void destroy_stream(Stream& stream) { streams.erase(&stream); }
size_t live_streams() { return streams.size() - std::min(own_streams, streams.size()); }
void destroy_all_streams() { streams.clear(); }

Stream* find_stream(cudaStream_t handle) {
    if (handle == nullptr || handle == cudaStreamLegacy) return &default_stream;
    if (handle == cudaStreamPerThread) {
        thread_local Stream& own = (++own_streams, create_stream(true));
        return &own;
    }
    auto* stream = reinterpret_cast<Stream*>(handle);
    return streams.contains(stream) ? stream : nullptr;
}

Works work_in(const Stream& stream) {
    Works works{stream.last};
    if (&stream != &default_stream) return works;
    for (const Stream* other : ahead_of_default) works.push_back(other->last);
    return works;
}

Works everything_queued() {
    Works works;
    for (const auto& [issued, work] : queue) works.push_back(work);
    return works;
}

WorkPointer enqueue_work(Stream& stream, Work given) {
    if (given.site == nullptr) given.site = here();
    if (queue.size() >= most_queued && running == nullptr) make_room(given.site);
    const WorkPointer work = std::make_shared<Work>(std::move(given));
    Moment& when = work->step.when = {++now, Moment::never, stream.number, stream.blocking};
    for (const WorkPointer& awaited : work->needs) {
        if (awaited == nullptr) continue;
        const Moment& then = awaited->step.when;
        learn(when,
              std::make_shared<Moment::ByStream>(Moment::ByStream{{then.stream, then.issued}}));
    }
    for (const WorkPointer& earlier : work_in(stream)) work->needs.push_back(earlier);
    if (stream.blocking) work->needs.push_back(default_stream.last);
    for (const WorkPointer& need : work->needs) {
        if (need == nullptr || need->has_ended()) continue;
        when.after_default = std::max(when.after_default, need->step.when.after_default);
        learn(when, need->step.when.awaited);
    }
    if (&stream == &default_stream) {
        when.after_default = when.issued;
        ahead_of_default.clear();
    } else if (stream.blocking) {
        ahead_of_default.insert(&stream);
    }
    work->stream = &stream;
    stream.last = queue[when.issued] = work;
    if (stream.queued++ == 0) ++busy_streams;
    if (work->is_upload_tail) return work;
    ++queued_work;
    ++work_issued;
    announce(&Observer::queued, work);
    return work;
}

void host_wait(const Works& works, const char* call, int event) {
    run_unasked(works);
    announce(&Observer::awaited, works);
    host_did({.action = Action::HostWait, .name = call, .event = event});
}

bool host_poll(const Works& works, const char* call, int event) {
    Queue left = unfinished(works);
    std::erase_if(left, [](const auto& one) { return one.second->is_upload_tail; });
    if (!left.empty() && ++left.begin()->second->polls < 3) return false;
    host_wait(works, call, event);
    return true;
}

void finish_queued_work() {
    if (running == nullptr) run_unasked(everything_queued());
}

void host_did(Step step) {
    ++now;
    step.when = host_moment();
    announce(&Observer::host_acted, step);
}

Moment host_moment() { return {now, now}; }
std::uint64_t oldest_queued() { return queue.empty() ? Moment::never : queue.begin()->first; }

}  // namespace cuda_emulator
