#include "tools/checker/checker.h"
using namespace checker;

void launch_bulk_reverse(const float* in, float* out, int chunks, int blocks);

constexpr size_t chunk = 512;

static Trace run(size_t chunks, int blocks) {
    const Array in = input("in", Memory::Device, chunks * chunk);
    const Array out = output("out", Memory::Device, chunks * chunk);
    mention("chunks = %zu and blocks = %d", chunks, blocks);
    const Trace trace =
        call([&] { launch_bulk_reverse(in.data(), out.data(), int(chunks), blocks); });
    expect_result(
        trace, out, [&](size_t i) { return in[i / chunk * chunk + chunk - 1 - i % chunk]; }, 0);
    return trace;
}

static void expect_depth(const Trace& trace, int chunks) {
    expect_in_flight(trace, chunks, chunk * sizeof(float),
                     "The task asks for four. Give each stage its own buffer and barriers, and let "
                     "the producer wait only for the step that last used that stage.");
}

CHECK("is right with more than one stage", 12) {
    const Trace trace = run(n, 1);
    for (const size_t chunks : {1, 2, 4, 5}) run(chunks, 1);
    run(41, 3);
    mention("chunks = %zu and blocks = 1", n);
    expect_depth(trace, 2);
}
TRACE_CHECK("keeps four chunks in flight", 40) { expect_depth(run(n, 1), 4); }
