#include "tools/checker/checker.h"
using namespace checker;

void launch_reverse_chunks(const float* in, float* out, int chunks, int blocks);

constexpr size_t chunk = 512;

static Trace run(size_t chunks, int blocks) {
    const Array in = input("in", Memory::Device, chunks * chunk);
    const Array out = output("out", Memory::Device, chunks * chunk);
    mention("chunks = %zu and blocks = %d", chunks, blocks);
    const Trace trace =
        call([&] { launch_reverse_chunks(in.data(), out.data(), int(chunks), blocks); });
    expect_result(
        trace, out, [&](size_t i) { return in[i / chunk * chunk + chunk - 1 - i % chunk]; }, 0);
    return trace;
}

CHECK("is right for a few chunks", 1, 2, 3) { run(n, 1); }
CHECK("is right when each stage is used again", 4, 5, 23) { run(n, n > 20 ? 3 : 1); }
TRACE_CHECK("keeps two chunks in flight", 12) {
    expect_in_flight(run(n, 1), 2, chunk * sizeof(float),
                     "The task asks for two. Wait only for the oldest group of copies, and let the "
                     "newer one go on.");
}
