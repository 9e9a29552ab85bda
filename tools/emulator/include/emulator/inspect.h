// All that a tool may ask of the emulator: what a program did, its diagnoses, and a few pretences.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "vectors.h"

namespace cuda_emulator {

enum class Space { Pageable, Device, Pinned, Managed, Shared };
inline bool is_on_host(Space space) { return space == Space::Pageable || space == Space::Pinned; }

enum class Action {
    // Queued on a stream.
    Launch,
    Copy,
    Memset,
    Record,
    StreamWait,
    HostFunction,
    Library,  // A call of cuBLAS.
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
    std::size_t elements_written = 0, written_twice = 0;
    std::size_t writing_threads = 0;
    std::vector<Run> runs = {};  // These three stop growing at a few thousand entries.
    std::vector<Range> unwritten = {}, rewritten = {};  // Only for a trace file.
    bool runs_complete = true;
};

// The first thread to read, or to write, an element between two barriers.
struct Visit {
    std::size_t element, thread, round;
    bool write;
};
// What a launch's first block did with one array. It is kept only for a trace file.
struct View {
    std::string name;
    std::size_t length, row;  // `row` is 0 unless the array's type has rows.
    bool shared;
    std::vector<Visit> visits = {};
};
struct BlockViews {
    std::vector<View> views = {};
    std::vector<unsigned> numbers = {};  // The kernel's arguments, four bytes at a time.
};

// A step's place in the program's order. The numbers count all that has happened so far.
struct Moment {
    using ByStream = std::map<int, std::uint64_t>;
    static constexpr std::uint64_t never = ~std::uint64_t{0};
    std::uint64_t issued = 0, ended = never;  // Work ends when the host waits for it.
    int stream = -1;  // 0 is the default stream, others count from 1, and -1 is the host.
    bool blocking = false;
    std::uint64_t after_default = 0;  // The default stream's latest work that must end first.
    std::shared_ptr<const ByStream> awaited = nullptr;  // The same for others, through events.
};

// A launch's loads, stores or atomics of one kind, as a GPU would issue them, a warp at a time.
struct Traffic {
    double requests = 0;
    double transactions = 0, ideal = 0;  // Sectors or wavefronts, and the fewest possible.
    double lanes = 0;                    // That took part, over all requests.

    void add(const Traffic& more, double times = 1) {
        requests += times * more.requests, transactions += times * more.transactions;
        ideal += times * more.ideal, lanes += times * more.lanes;
    }
};
struct Counts {
    Traffic global[3] = {}, shared[3] = {};  // Loads, stores and atomics.
    double sectors_touched = 0;    // In global memory. Each block counts each sector once.
    double wide_bytes_loaded = 0;  // From global memory, 16 for each lane.
    // The most that a block's asynchronous copies have had on the way, once the first had arrived.
    double bytes_in_flight = 0;
};

struct Step {
    Action action = Action::Launch;
    std::string name = {};   // The kernel, or else the runtime call.
    int event = -1;          // Record, StreamWait, HostWait on an event, and Elapsed's stop event.
    int start_event = -1;    // Elapsed.
    float milliseconds = 0;  // What Elapsed returned.
    dim3 grid = {}, block = {};  // Launch.
    const void* to = nullptr;    // Copy, Memset, Allocate, Free.
    const void* from = nullptr;  // Copy.
    Space to_space = Space::Pageable, from_space = Space::Pageable;
    std::size_t bytes = 0;
    Moment when = {};
    int host_thread = 0;              // Counted from 0, in the order of their first steps.
    std::vector<Touch> touches = {};  // Launch, once it has run.
    Counts counts = {};  // Likewise. Of a large launch they are from a sample of blocks.
    BlockViews first_block = {};
};

// Records steps, in the order in which the host issued them, until stop_trace. That call also
// runs all queued work, without adding a wait to the record.
void start_trace();
std::vector<Step> stop_trace();
// Writes the trace to the file that CUDA_EMULATOR_TRACE names, as the program's end does.
void write_trace_file();

// Whether the program guarantees that `first` ends before `second` begins. Steps that are ordered
// neither way may overlap.
bool happens_before(const Moment& first, const Moment& second);

bool any_error();
// How many streams and events have been made and not destroyed.
std::size_t live_streams();
std::size_t live_events();

// If set, it is shown each array that a kernel touches, before the first access and after the last.
inline void (*take_snapshot)(const void* contents, std::size_t bytes, bool after) = nullptr;

struct Pretence {
    bool idle_kernels = false;                      // Launches run nothing.
    std::int64_t (*host_microseconds)() = nullptr;  // Since the start, for every clock of the host.
    double (*work_milliseconds)() = nullptr;        // How long a piece of queued work takes.
    bool strict = false;  // Threads that repeat each other's stores are an error, not a warning.
    std::uint64_t threads_counted =
        0;  // Launches up to this size are counted whole, card or no card.
    // Hears of the warps' instructions as they run, some millions at a time. While blocks are run
    // only to be counted, it hears 0.
    void (*on_progress)(std::uint64_t instructions) = nullptr;
    void (*on_step)(const Step&) = nullptr;  // Hears of each step as it joins the trace.
};
extern Pretence pretence;

}  // namespace cuda_emulator
