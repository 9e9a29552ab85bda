#include "tools/checker/checker.h"
using namespace checker;

float* make_buffer(size_t n);
void free_buffer(float* buffer);
void invert(float* data, size_t n);

static Trace run(size_t n) {
    const Array data = input("data", Memory::Pinned, n);
    const Trace trace = call([&] { invert(data.data(), n); });
    expect_result(trace, data, [&](size_t i) { return 1 - data[i]; });
    return trace;
}

static bool is_pinned(const float* address) {
    cudaPointerAttributes attributes{};
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
}

static float* pinned_buffer(size_t n) {
    float* buffer = make_buffer(n);
    if (buffer == nullptr) fail("not-pinned", "make_buffer returns a null pointer.");
    if (!is_pinned(buffer))
        fail("not-pinned", "make_buffer returns memory that is not pinned host memory.");
    return buffer;
}

CHECK("inverts a buffer before it returns", 1, 33, 257, 1025, 70001, past_the_grid) { run(n); }

TRACE_CHECK("inverts the buffer with no copies", 1000) {
    for (const Step& step : run(n).steps) {
        if (step.kind != Step::Copy) continue;
        fail("copies", "The result is right, but invert() copies. Give the kernel `data` itself.");
    }
}

CHECK("makes a pinned buffer of n floats", 100003) {
    call([&] {
        const auto* last_byte = reinterpret_cast<const char*>(pinned_buffer(n) + n) - 1;
        if (is_pinned(reinterpret_cast<const float*>(last_byte))) return;
        fail("too-small", "The buffer is too small. Sizes are in bytes: n * sizeof(float).");
    });
}

TRACE_CHECK("releases the buffer", 1000) {
    expect_all_freed(call([&] { free_buffer(pinned_buffer(n)); }));
}
