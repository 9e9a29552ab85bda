#include "tools/checker/checker.h"
using namespace checker;

cudaGraphExec_t capture_steps(float* x, float* spare, int* clock, int n, int steps,
                              cudaStream_t stream);

static void run(size_t n, int steps, int launches) {
    constexpr int start = 3;
    const Array x = input("x", Memory::Device, n), spare = output("spare", Memory::Device, n);
    const ArrayOf<int> clock = input("clock", Memory::Device, std::vector{start});
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    mention("steps = %d, and launches of the graph = %d", steps, launches);
    const Trace trace = call([&] {
        cudaGraphExec_t graph =
            capture_steps(x.data(), spare.data(), clock.data(), int(n), steps, stream);
        cudaStreamCaptureStatus status{};
        cudaStreamIsCapturing(stream, &status);
        if (status != cudaStreamCaptureStatusNone)
            fail("still-capturing", "The capture never ends. Call cudaStreamEndCapture.");
        if (graph == nullptr)
            fail("no-graph",
                 "capture_steps returns no graph. cudaGraphInstantiate makes one that can be "
                 "launched.");
        cudaStreamSynchronize(stream);
        if (clock.read()[0] != start)
            fail("ran-at-once", "Steps ran before the graph was launched. Only capture them.");
        for (int i = 0; i < launches; i++) cudaGraphLaunch(graph, stream);
        cudaStreamSynchronize(stream);
        cudaGraphExecDestroy(graph);
    });
    cudaStreamDestroy(stream);

    std::vector<double> now(x.initial.begin(), x.initial.end()), next(n);
    for (int time = start; time < start + steps * launches; time++) {
        for (size_t i = 0; i < n; i++)
            next[i] = (now[(i + n - 1) % n] + now[(i + 1) % n]) / 2 + double((i + time) % 5) - 2;
        now.swap(next);
    }
    expect_result(trace, x, [&](size_t i) { return now[i]; }, 1e-4);
    expect_each(clock, start + steps * launches);
}

CHECK("is right for an even number of steps", 3, 1000, 300000) { run(n, n > 1000 ? 2 : 6, 1); }
CHECK("is right for an odd number of steps", 3, 1000) {
    run(n, 1, 1);
    run(n, 7, 1);
}
CHECK("can be launched again and again", 1000) {
    run(n, 4, 3);
    run(n, 5, 3);
}
