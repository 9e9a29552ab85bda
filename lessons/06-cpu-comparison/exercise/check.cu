#include "tools/checker/checker.h"
using namespace checker;

void race(const float* x, float* on_cpu, float* on_gpu, float* d_x, float* d_y, size_t n,
          double* cpu_ms, double* gpu_ms);

enum Side { Cpu = 1, Gpu = 2 };

static Trace run(size_t n, int judged, double& cpu_ms, double& gpu_ms) {
    const Array x = input("x", Memory::Pageable, n);
    const Array on_cpu = output("on_cpu", Memory::Pageable, n);
    const Array on_gpu = output("on_gpu", Memory::Pageable, n);
    const Array d_x = output("d_x", Memory::Device, n), d_y = output("d_y", Memory::Device, n);
    watch(on_cpu);
    const Trace trace = call([&] {
        race(x.data(), on_cpu.data(), on_gpu.data(), d_x.data(), d_y.data(), n, &cpu_ms, &gpu_ms);
    });
    const auto curve = [&](size_t i) { return (3 * x[i] + 2) * x[i] + 1; };
    if (judged & Cpu) expect_each(on_cpu, curve);
    if (judged & Gpu) expect_result(trace, on_gpu, curve);
    return trace;
}

// How many elements the CPU's loop wrote in a window.
static size_t cpu_work(const Trace& trace, const Window& window) {
    return watched_at(trace.steps[window.stop]) - watched_at(trace.steps[window.start]);
}

CHECK("gets the same answer from the CPU and the GPU", 1, 33, 257, 1025, 70001, past_the_grid) {
    double cpu_ms = NAN, gpu_ms = NAN;
    run(n, Cpu | Gpu, cpu_ms, gpu_ms);
}

TRACE_CHECK("times the CPU's loop", 1000) {
    double cpu_ms = NAN, gpu_ms = NAN;
    const Trace trace = run(n, Cpu, cpu_ms, gpu_ms);
    if (cpu_work(trace, expect_time(trace, "*cpu_ms", cpu_ms, Timer::HostClock, {})) == n) return;
    fail("misses-work", "For *cpu_ms, run the CPU's loop once, between the two clock readings.");
}

TRACE_CHECK("times the GPU's whole round trip", 1000) {
    double cpu_ms = NAN, gpu_ms = NAN;
    const Trace trace = run(n, Gpu, cpu_ms, gpu_ms);
    const Load trip{.uploaded = 4 * n, .downloaded = 4 * n, .written = 4 * n};
    if (cpu_work(trace, expect_time(trace, "*gpu_ms", gpu_ms, Timer::HostClock, trip)) == 0) return;
    fail("extra-work", "For *gpu_ms, the CPU's loop lies between the two clock readings too.");
}
