// Streams, their queued work, and the vector clocks that say what is ordered before what.
//
// Work runs only when the host waits for it, so a missing wait shows on every run. It follows
// that the host knows of exactly the work that has run.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "context.h"
#include "emulator/types.h"
#include "sites.h"

namespace cuda_emulator {

// For each actor, its last step that is known to have ended. Actor 0 is the host, with all its
// threads. The others are streams.
struct Clock {
    std::vector<std::uint64_t> ticks;

    std::uint64_t operator[](size_t actor) const { return actor < ticks.size() ? ticks[actor] : 0; }
    void merge(const Clock& other);
    void advance(size_t actor);
    bool covers(const Clock& other) const;
};

struct Stream {
    int number;  // 0 is the default stream.
    size_t actor;
    bool blocking;
    Clock clock;
    size_t queued = 0;
    bool destroyed = false;
};

struct Work {
    Stream* stream;
    Clock clock;
    Site site;
    std::string what;  // "the kernel `add`", "the copy".
    std::function<void(const Work&)> run;
    int polls = 0;
};

Stream& create_stream(bool blocking);
// Null for a handle that names no live stream.
Stream* find_stream(cudaStream_t handle);
// What new work on the stream would have to wait for, by the default stream's rules.
Clock stream_front(const Stream& stream);
Clock everything_queued();

Work& enqueue_work(Stream& stream, std::string what, std::function<void(const Work&)> run,
                   const Clock& after = {});
// Runs the work that `clock` covers.
void run_until(const Clock& clock);
// The same, as a wait by the program. `call` and `event` are for the trace.
void host_wait(const Clock& clock, const char* call, int event = -1);
// One poll by the program. Unfinished work ends on the third, so that a polling loop ends too.
bool host_poll(const Clock& clock, const char* call, int event = -1);

Clock& host_clock();
extern std::atomic<size_t> queued_work;
// How many streams have work that has not ended.
size_t busy_streams();
// For each actor, the last step that all queued work is ordered after.
Clock known_to_all_queued();
// The processor time that queued work has taken so far.
double device_milliseconds();

// A fault in a kernel. As on a GPU, it fails every later call, and no more work runs.
extern cudaError_t sticky_error;

}  // namespace cuda_emulator
