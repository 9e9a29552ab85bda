#include "tools/checker/checker.h"
using namespace checker;

extern "C" cudaError_t swiglu(const float* gate, const float* up, float* out, size_t n,
                              cudaStream_t stream);

static void expect_success(cudaError_t status) {
    if (status != cudaSuccess)
        fail("returns-an-error", "swiglu returns the error \"%s\".", cudaGetErrorString(status));
}

// `start` calls swiglu, through the function that it is given.
template <class Start>
static void run(size_t n, size_t offset, const Start& start) {
    std::vector<float> gates(n);
    for (size_t i = 0; i < n; i++) gates[i] = random_float() * (i % 7 == 6 ? 100 : 2);
    const Array gate("gate", Memory::Device, gates, offset),
        up = input("up", Memory::Device, n, 2 * offset);
    const Array out = output("out", Memory::Device, n, 3 * offset);
    const Trace trace = call([&] {
        start([&](cudaStream_t stream) {
            return swiglu(gate.data(), up.data(), out.data(), n, stream);
        });
    });
    expect_result(
        trace, out, [&](size_t i) { return gate[i] / (1 + std::exp(-gate[i])) * up[i]; }, 1e-4);
}

static void run(size_t n, size_t offset = 0) {
    run(n, offset, [](const auto& work) { expect_success(work(nullptr)); });
}

CHECK("is right for any size", 1, 255, 257, 300000, past_the_grid) { run(n); }
CHECK("takes views and empty tensors", 1000) {
    mention("arrays that start 1, 2 and 3 floats into their allocations");
    run(n, 1);
    mention("then a second call, for an empty tensor: n = 0, and null pointers");
    call([] { expect_success(swiglu(nullptr, nullptr, nullptr, 0, nullptr)); });
}
CHECK("can be captured from its stream", 1000) {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    mention("a stream that is being captured");
    run(n, 0, [&](const auto& work) {
        cudaGraph_t graph = nullptr;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        expect_success(work(stream));
        size_t nodes = 0;
        if (cudaStreamEndCapture(stream, &graph) != cudaSuccess)
            fail("spoils-capture",
                 "swiglu did what a capture forbids, such as to wait or to allocate.");
        cudaGraphGetNodes(graph, nullptr, &nodes);
        if (nodes == 0)
            fail("other-stream",
                 "Nothing went into the stream that swiglu was given. It is the fourth value in "
                 "<<<blocks, threads, 0, stream>>>.");
        cudaGraphExec_t ready = nullptr;
        cudaGraphInstantiate(&ready, graph, 0);
        cudaGraphLaunch(ready, stream);
        cudaStreamSynchronize(stream);
        cudaGraphExecDestroy(ready);
        cudaGraphDestroy(graph);
    });
    cudaStreamDestroy(stream);
}
