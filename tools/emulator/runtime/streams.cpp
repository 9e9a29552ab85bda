#include "streams.h"

#include <algorithm>
#include <ctime>
#include <list>

#include "checks.h"
#include "memory.h"
#include "tracing.h"

namespace cuda_emulator {

std::atomic<size_t> queued_work;
cudaError_t sticky_error = cudaSuccess;

namespace {

EMULATOR_STATE Stream default_stream{0, 1, true, {}};
// By actor. A destroyed stream hands its place on once it is idle, which keeps clocks short.
EMULATOR_STATE std::vector<Stream*> actors{nullptr, &default_stream};
EMULATOR_STATE std::list<Work> queue;
EMULATOR_STATE Clock host{{1}};
int streams_made = 0;
double busy_milliseconds = 0;

double thread_milliseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

}  // namespace

void Clock::merge(const Clock& other) {
    if (ticks.size() < other.ticks.size()) ticks.resize(other.ticks.size());
    for (size_t i = 0; i < other.ticks.size(); ++i) ticks[i] = std::max(ticks[i], other.ticks[i]);
}

void Clock::advance(size_t actor) {
    if (ticks.size() <= actor) ticks.resize(actor + 1);
    ++ticks[actor];
}

bool Clock::covers(const Clock& other) const {
    for (size_t i = 0; i < other.ticks.size(); ++i) {
        if (other.ticks[i] > (*this)[i]) return false;
    }
    return true;
}

Stream& create_stream(bool blocking) {
    size_t actor = 2;
    while (actor < actors.size() && !(actors[actor]->destroyed && actors[actor]->queued == 0))
        ++actor;
    if (actor == actors.size()) actors.push_back(nullptr);
    actors[actor] = new Stream{++streams_made, actor, blocking, {}};
    return *actors[actor];
}

Stream* find_stream(cudaStream_t handle) {
    if (handle == nullptr || handle == cudaStreamLegacy) return &default_stream;
    if (handle == cudaStreamPerThread) {
        thread_local Stream& own = create_stream(true);
        return &own;
    }
    auto* stream = reinterpret_cast<Stream*>(handle);
    return std::find(actors.begin(), actors.end(), stream) != actors.end() && !stream->destroyed
               ? stream
               : nullptr;
}

Clock stream_front(const Stream& stream) {
    Clock front = stream.clock;
    if (stream.blocking) front.merge(default_stream.clock);
    if (&stream != &default_stream) return front;
    for (const Stream* other : actors) {
        if (other != nullptr && other->blocking) front.merge(other->clock);
    }
    return front;
}

Clock everything_queued() {
    Clock all;
    for (const Stream* stream : actors) {
        if (stream != nullptr) all.merge(stream->clock);
    }
    return all;
}

Work& enqueue_work(Stream& stream, std::string what, std::function<void(const Work&)> run,
                   const Clock& after) {
    stream.clock = stream_front(stream);
    stream.clock.merge(after);
    stream.clock.merge(host);
    stream.clock.advance(stream.actor);
    host.advance(0);
    ++stream.queued;
    ++queued_work;
    return queue.emplace_back(Work{&stream, stream.clock, here(), std::move(what), std::move(run)});
}

void run_until(const Clock& clock) {
    host.merge(clock);
    for (auto work = queue.begin(); work != queue.end();) {
        const size_t actor = work->stream->actor;
        if (work->clock[actor] > host[actor]) {
            ++work;
            continue;
        }
        const double begin = thread_milliseconds();
        if (sticky_error == cudaSuccess && work->run) work->run(*work);
        busy_milliseconds += thread_milliseconds() - begin;
        --work->stream->queued;
        --queued_work;
        work = queue.erase(work);
    }
    seal_all();
    forget_ordered_uses();
    if (queue.empty()) report_uninitialised_reads();
}

void host_wait(const Clock& clock, const char* call, int event) {
    run_until(clock);
    if (Step* step = trace_host(Action::HostWait, call)) step->event = event;
}

bool host_poll(const Clock& clock, const char* call, int event) {
    for (Work& work : queue) {
        if (work.clock[work.stream->actor] > clock[work.stream->actor]) continue;
        if (++work.polls < 3) return false;
        break;
    }
    host_wait(clock, call, event);
    return true;
}

Clock& host_clock() { return host; }

size_t busy_streams() {
    return std::count_if(actors.begin() + 1, actors.end(),
                         [](const Stream* stream) { return stream->queued > 0; });
}

Clock known_to_all_queued() {
    Clock known = host;
    for (const Work& work : queue) {
        for (size_t i = 0; i < known.ticks.size(); ++i)
            known.ticks[i] = std::min(known.ticks[i], work.clock[i]);
    }
    return known;
}

double device_milliseconds() { return busy_milliseconds; }

}  // namespace cuda_emulator
