#include "tools/checker/checker.h"
using namespace checker;

void reverse(const float* in, float* out, size_t n);

static Trace run(size_t n) {
    const Array in = input("in", Memory::Pageable, n), out = output("out", Memory::Pageable, n);
    const Trace trace = call([&] { reverse(in.data(), out.data(), n); });
    expect_result(trace, out, [&](size_t i) { return in[n - 1 - i]; }, 0);
    return trace;
}

CHECK("reverses a short array", 1, 2, 3, 31, 32, 33) { run(n); }
CHECK("reverses up to 1,024 elements", 257, 1000, 1023, 1024) { run(n); }
TRACE_CHECK("shares the work among threads", 1000) { expect_threads(run(n), 32); }
TRACE_CHECK("frees what it allocates", 100) { expect_all_freed(run(n)); }
