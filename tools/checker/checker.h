// What an exercise's checks are written with. Each lesson's exercise/check.cu is an example.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

// CHECK("what it shows", 1, 31, 1025) { ... } runs its body with `n` set to each size in turn, in
// a process of its own, and stops at the first failure. List the sizes from the smallest.
#define CHECK(name, ...) CHECKER_DEFINE("both", __LINE__, name, __VA_ARGS__)
// The same for a check that reads the trace, which only the emulator keeps.
#define TRACE_CHECK(name, ...) CHECKER_DEFINE("emulator", __LINE__, name, __VA_ARGS__)

// ./course finds the checks by this title in the object file, so that it can name them even when
// the learner's file does not compile.
#define CHECKER_DEFINE(where, line, ...) CHECKER_DEFINE_AT(where, line, __VA_ARGS__)
#define CHECKER_DEFINE_AT(where, line, name, ...)                                     \
    static void check_##line(size_t n);                                               \
    static const checker::Check registered_##line("@check:" where ":" #line ":" name, \
                                                  {__VA_ARGS__}, check_##line);       \
    static void check_##line(size_t n)

namespace checker {

// As the last of a check's sizes: one that is too large for the threads that were launched at the
// first. It finds a fixed grid with no loop. Code that runs out of time there is not failed.
constexpr size_t past_the_grid = ~size_t{0};

struct Check {
    Check(const char* title, std::initializer_list<size_t> sizes, void (*body)(size_t));
};

// Ends the check. `mistake` is a short label such as "no-wait", by which a class's mistakes are
// counted. The rest is a printf format that explains it to the learner.
[[noreturn, gnu::format(printf, 2, 3)]] void fail(const char* mistake, const char* format, ...);

// Tells the learner more about the case in hand, should it fail: mention("step = %d", step).
[[gnu::format(printf, 1, 2)]] void mention(const char* format, ...);

// Random, but the same for the same seed and size.
float random_float();

// Arrays

enum class Memory { Pageable, Pinned, Device };

// A matrix is row-major. A length converts to a shape of no rows.
struct Shape {
    Shape(size_t length) : rows(0), columns(length) {}
    Shape(size_t rows, size_t columns) : rows(rows), columns(columns), is_matrix(true) {}
    [[nodiscard]] size_t length() const { return is_matrix ? rows * columns : columns; }

    size_t rows, columns;
    bool is_matrix = false, is_single = false;
};

// What an array is apart from its type.
class Storage {
public:
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();

    // Whether nothing has written these bytes of an output.
    [[nodiscard]] bool is_blank(const void* element) const;
    [[nodiscard]] bool holds(const void* address) const;
    // "x[3]", "x[1][2]" or "*x".
    [[nodiscard]] std::string element_name(size_t i) const;
    [[nodiscard]] std::string bytes_now() const;

    const char* const name;
    const Memory memory;
    const Shape shape;
    const size_t element_bytes;
    const std::string bytes_at_first;

protected:
    Storage(const char* name, Memory memory, Shape shape, size_t element_bytes, const void* values,
            size_t offset);
    void fetch(void* values) const;

    char* start = nullptr;

private:
    size_t before, after;
};

// __half and __nv_bfloat16.
template <class T>
constexpr bool is_half = std::is_class_v<T> && sizeof(T) == 2 && std::is_convertible_v<T, float>;

template <class T>
auto widened(const T& value) {
    if constexpr (is_half<T>)
        return float(value);
    else
        return value;
}

template <class T>
class ArrayOf : public Storage {
public:
    // The array starts `offset` elements into its allocation, which makes it misaligned.
    ArrayOf(const char* name, Memory memory, std::vector<T> values, size_t offset)
        : Storage(name, memory, values.size(), sizeof(T), values.data(), offset),
          initial(std::move(values)) {}
    ArrayOf(const char* name, Memory memory, Shape shape, std::vector<T> values, size_t offset = 0)
        : Storage(name, memory, shape, sizeof(T), values.data(), offset),
          initial(std::move(values)) {}

    [[nodiscard]] T* data() const { return reinterpret_cast<T*>(start); }
    // What an element held at the start. A float, of 32 bits or 16, comes as a double.
    using Value = std::conditional_t<std::is_same_v<T, float> || is_half<T>, double, T>;
    Value operator[](size_t i) const { return widened(initial[i]); }
    Value operator()(size_t row, size_t column) const {
        return (*this)[row * shape.columns + column];
    }
    // What it holds now. The check fails if its surroundings were written.
    [[nodiscard]] std::vector<T> read() const {
        std::vector<T> values = initial;
        fetch(values.data());
        return values;
    }

    const std::vector<T> initial;
};
using Array = ArrayOf<float>;

void fill_blank(void* values, size_t count, size_t element_bytes);

// `name` is the parameter's name in the exercise. Floats are random, from a bell curve, and so are
// integers: any byte, or else from -100 to 100 or 0 to 200.
template <class T = float>
ArrayOf<T> input(const char* name, Memory memory, Shape shape, size_t offset = 0) {
    std::vector<T> values(shape.length());
    for (T& value : values) {
        const auto whole = [] { return long(std::fabs(random_float()) * 1e6F); };
        if constexpr (std::is_floating_point_v<T> || is_half<T>)
            value = T(random_float());
        else
            value =
                sizeof(T) == 1 ? T(whole()) : T(whole() % 201 - (std::is_signed_v<T> ? 100 : 0));
    }
    return {name, memory, shape, std::move(values), offset};
}
// An input of your own values, of any type.
template <class T>
ArrayOf<T> input(const char* name, Memory memory, std::vector<T> values) {
    return {name, memory, std::move(values), 0};
}

// Floats start as NaN, and other types as bytes that no right answer leaves.
template <class T = float>
ArrayOf<T> output(const char* name, Memory memory, Shape shape, size_t offset = 0) {
    std::vector<T> values(shape.length());
    fill_blank(values.data(), values.size(), sizeof(T));
    return {name, memory, shape, std::move(values), offset};
}
// An output of one element, such as a total.
template <class T = float>
ArrayOf<T> single(const char* name, Memory memory) {
    Shape one(1);
    one.is_single = true;
    return output<T>(name, memory, one);
}

// The trace

// Bytes that were moved or computed.
struct Load {
    size_t uploaded = 0, downloaded = 0;  // By copies.
    size_t written = 0;                   // By kernels.
};

// A launch's loads, stores or atomics in one kind of memory, as a GPU issues them, a warp at a
// time. They are exact in a TRACE_CHECK, or up to 65,536 threads, and else from a sample of blocks.
struct Traffic {
    double requests = 0;
    double transactions = 0, ideal = 0;  // Sectors or wavefronts, and the fewest that would do.
    double lanes = 0;                    // That took part, over all requests.
};
struct Counts {
    Traffic loads, stores, atomics;
};

struct Step {
    enum Kind { Launch, Copy, Record, Allocate, Free, ClockRead, Elapsed, Other };
    Kind kind = Other;
    bool on_host = false;  // Otherwise it was queued on a stream.
    Load load;
    // Copy, Allocate and Free.
    const void *to = nullptr, *from = nullptr;
    size_t bytes = 0;
    bool pageable = false, pinned = false;  // At either end.
    // Launch.
    size_t blocks = 0, block_threads = 0, writing_threads = 0;
    size_t elements_written = 0;     // Of the array of which it wrote the most.
    size_t read = 0, wide_read = 0;  // Bytes; a wide access has 16 or more.
    size_t host_bytes = 0;           // Read or written in pinned memory.
    size_t index = 0;
    Counts global, shared;
    double sectors_touched = 0;  // Each block counts each sector once.
    // The most that a block's asynchronous copies had on the way, once the first had arrived.
    double bytes_in_flight = 0;

    [[nodiscard]] bool is_work() const { return load.uploaded + load.downloaded + load.written; }
};

// The stretch between two readings of a host clock, or between two events.
struct Window {
    size_t start, stop;  // Indices of steps.
    double ms;           // What the learner's code was told.
    bool by_events;
    bool asked;  // cudaEventElapsedTime was called on this very pair.
};

// What the learner's code did, in the order in which it was issued. Empty on a GPU.
struct Trace {
    std::vector<Step> steps;
    std::vector<Window> windows;  // All that the code was able to work out.
};

Trace call(void (*code)(const void*), const void* context);

// Runs and traces the learner's code, then finishes whatever it left queued.
template <class Code>
Trace call(const Code& code) {
    return call([](const void* context) { (*static_cast<const Code*>(context))(); }, &code);
}

// These two are about the latest call. Steps that are ordered neither way can overlap.
bool ends_before(const Step& first, const Step& second);
// How many elements of the array given to watch() had been written at a ClockRead.
size_t watched_at(const Step& reading);
void watch(const Array& output);

// Judging results

// Room for a fused multiply-add or another order of operations, relative to 1 + |expected|.
constexpr double rounding = 1e-5;

// An element as a check sees it. A long double holds any integer exactly.
struct Compared {
    long double actual, expected;
    bool blank, unchanged;
};
void expect_elements(const Storage& array, const std::vector<Compared>& elements, double tolerance);
void expect_finished(const Trace& trace, const Storage& array);
void expect_made_by_kernels(const Trace& trace, const Storage& array);

// Element i is expected(i), or expected(row, column) in a matrix; a single result is `expected`
// itself. Integers must be exact. For a struct, compare what read() gives yourself.
template <class T, class Expected>
void expect_each(const ArrayOf<T>& array, const Expected& expected, double tolerance = rounding) {
    const std::vector<T> now = array.read();
    std::vector<Compared> elements;
    elements.reserve(now.size());
    for (size_t i = 0; i < now.size(); i++) {
        const auto wanted = [&]() -> long double {
            if constexpr (std::is_arithmetic_v<Expected>)
                return expected;
            else if constexpr (requires { expected(i); })
                return expected(i);
            else
                return expected(i / array.shape.columns, i % array.shape.columns);
        };
        elements.push_back({static_cast<long double>(widened(now[i])), wanted(),
                            array.is_blank(&now[i]), widened(now[i]) == array[i]});
    }
    expect_elements(array, elements, std::is_integral_v<T> ? 0 : tolerance);
}

// Also, kernels computed the elements, and a host array was complete when the code returned.
template <class T, class Expected>
void expect_result(const Trace& trace, const ArrayOf<T>& array, const Expected& expected,
                   double tolerance = rounding) {
    expect_finished(trace, array);
    expect_each(array, expected, tolerance);
    expect_made_by_kernels(trace, array);
}

// Judging the trace

Load total_load(const Trace& trace);
// The work that certainly lies inside a window.
Load load_in(const Trace& trace, const Window& window);
// Some launch had at least this many threads that wrote something. Where there are fewer results
// than that, as in a sum, it asks the same as expect_readers.
void expect_threads(const Trace& trace, size_t threads);
// Some launch had this many threads, and most of a warp took part in each load. It suits a sum,
// in which few threads write.
void expect_readers(const Trace& trace, size_t threads);
void expect_all_freed(const Trace& trace);
// Global loads, and stores, take at most `slack` times the fewest sectors that would do, and a
// warp has more than one thread at work.
void expect_coalesced(const Trace& trace, double slack = 1.5);
// The same for the loads alone, where the results are too few for their stores to matter.
void expect_coalesced_loads(const Trace& trace, double slack = 1.5);
// Shared loads, and stores, take at most `slack` times the fewest wavefronts that would do.
void expect_no_conflicts(const Trace& trace, double slack = 1.1);
// Threads make at most this many loads from global memory, or from global and shared together.
void expect_few_loads(const Trace& trace, size_t most, bool shared_too, const char* advice);
// Kernels move at most this many bytes to and from global memory, counted in whole sectors.
void expect_traffic(const Trace& trace, size_t bytes, const char* advice);
// Once its pipeline runs, some block has this many chunks on their way at once.
void expect_in_flight(const Trace& trace, int chunks, size_t chunk_bytes, const char* advice);
// Threads make at most this many atomics on global memory.
void expect_few_atomics(const Trace& trace, size_t most);

enum class Timer { HostClock, Events };

// `ms`, which the exercise calls `name`, is the length of a window that holds just this load.
Window expect_time(const Trace& trace, const char* name, double ms, Timer timer, Load load);
// The window holds this load, all of it and nothing else.
bool holds_only(const Trace& trace, const Window& window, Load load);
void expect_only(const Trace& trace, const char* name, const Window& window, Load load);
bool same_time(double a_ms, double b_ms);

}  // namespace checker
