#include "tools/checker/checker.h"
using namespace checker;

void time_stages(const float* x, float* y, float* d_x, float* d_y, size_t n, float ms[3]);

static Trace run(size_t n, float ms[3]) {
    const Array x = input("x", Memory::Pageable, n), y = output("y", Memory::Pageable, n);
    const Array d_x = output("d_x", Memory::Device, n), d_y = output("d_y", Memory::Device, n);
    const Trace trace =
        call([&] { time_stages(x.data(), y.data(), d_x.data(), d_y.data(), n, ms); });
    expect_result(trace, y, [&](size_t i) { return x[i] * x[i]; });
    return trace;
}

static void check_stage(size_t n, int stage, const char* name, Load load) {
    float ms[3] = {NAN, NAN, NAN};
    const Trace trace = run(n, ms);
    expect_time(trace, name, ms[stage], Timer::Events, load);
}

CHECK("squares the array", 1, 33, 1025) {
    float ms[3];
    run(n, ms);
}
TRACE_CHECK("times the copy in", 1000) { check_stage(n, 0, "ms[0]", {.uploaded = 4 * n}); }
TRACE_CHECK("times the kernel", 1000) { check_stage(n, 1, "ms[1]", {.written = 4 * n}); }
TRACE_CHECK("times the copy out", 1000) { check_stage(n, 2, "ms[2]", {.downloaded = 4 * n}); }
