// What a program did on the emulator: the record behind exercise checks and pictures.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "vectors.h"

namespace cuda_emulator {

enum class Space { Pageable, Device, Pinned, Managed, Shared };

enum class Action {
    // Queued on a stream.
    Launch,
    Copy,
    Memset,
    Record,
    StreamWait,
    HostFunction,
    // Done by the host.
    Allocate,
    Free,
    HostWait,  // Explicit, or implied by a call such as cudaMemcpy or cudaFree.
    ClockRead,
    Elapsed
};

// Writes, or reads out of bounds, by neighbouring threads of one block on one pass of a loop.
struct Run {
    std::int64_t element;  // The first thread's. Negative or past the end when out of bounds.
    std::int64_t step;     // From one thread's element to the next's.
    std::size_t width;     // Elements a thread: 4 for a float4 in an array of floats.
    std::uint64_t block, thread, threads;  // Linear indices, and a count.
    std::size_t pass;                      // How often these threads had made this access before.
    bool write, inside;
};

// Elements [begin, end).
struct Range {
    std::size_t begin, end;
};

// What one launch did with one allocation.
struct Touch {
    const void* base = nullptr;
    std::size_t bytes = 0;
    Space space = Space::Device;
    std::string name;
    std::size_t element_size = 0;
    std::size_t bytes_read = 0, bytes_written = 0;
    std::size_t wide_bytes_read = 0, wide_bytes_written = 0;  // In accesses of 16 bytes or more.
    std::size_t elements_written = 0, written_twice = 0, out_of_bounds = 0;
    std::size_t first_written = 0, last_written = 0;
    std::size_t writing_threads = 0, most_passes = 0;
    std::vector<Run> runs;  // These three stop growing at a few thousand entries.
    std::vector<Range> unwritten, rewritten;
    bool runs_complete = true;
};

struct Step {
    Action action = Action::Launch;
    std::string name;        // The kernel, or else the runtime call.
    int stream = -1;         // 0 is the default stream, others count from 1, and -1 is the host.
    int host_thread = 0;     // Host threads count from 0, in the order of their first step.
    int event = -1;          // Record, StreamWait, HostWait on an event, and Elapsed's stop event.
    int start_event = -1;    // Elapsed.
    float milliseconds = 0;  // What Elapsed returned.
    dim3 grid, block;        // Launch.
    std::vector<Touch> touches;  // Launch, once it has run.
    const void* to = nullptr;    // Copy, Memset, Allocate, Free.
    const void* from = nullptr;  // Copy.
    Space to_space = Space::Pageable, from_space = Space::Pageable;
    std::size_t bytes = 0;
    std::size_t actor = 0;  // The step's own entry in its vector clock.
    std::vector<std::uint64_t> clock;
};

// Records steps, in the order in which the host issued them, until stop_trace. That call also
// runs all queued work, without adding a wait to the record.
void start_trace();
std::vector<Step> stop_trace();

// Whether the program guarantees that `first` ends before `second` begins. Steps that are ordered
// neither way may overlap.
bool happens_before(const Step& first, const Step& second);

// The diagnoses so far, as they were printed.
struct Diagnosis {
    std::string kind;
    bool error;
    std::string text;
};
std::vector<Diagnosis> diagnoses();

}  // namespace cuda_emulator
