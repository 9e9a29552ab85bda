#include "tools/checker/checker.h"
using namespace checker;

void launch_histogram(const unsigned char* bytes, unsigned* counts, size_t n);

static Trace run(const ArrayOf<unsigned char>& bytes) {
    const auto counts = output<unsigned>("counts", Memory::Device, 256);
    std::vector<unsigned> wanted(256);
    for (const unsigned char value : bytes.initial) wanted[value]++;
    const Trace trace =
        call([&] { launch_histogram(bytes.data(), counts.data(), bytes.initial.size()); });
    expect_result(trace, counts, [&](size_t value) { return wanted[value]; });
    return trace;
}

CHECK("is right for random bytes", 1, 2, 257, 10007, 70001, past_the_grid) {
    run(input<unsigned char>("bytes", Memory::Device, n));
}
CHECK("is right when all bytes are the same", 2, 33, 3000) {
    run(input("bytes", Memory::Device, std::vector<unsigned char>(n, 200)));
}
TRACE_CHECK("shares the bytes among many threads", 20000) {
    expect_readers(run(input<unsigned char>("bytes", Memory::Device, n)), 256);
}
