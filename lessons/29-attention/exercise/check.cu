#include "tools/checker/checker.h"
using namespace checker;

void launch_attention(const float* q, const float* k, const float* v, float* out, int length,
                      int window);

constexpr size_t D = 16;

static Trace run(size_t length, size_t window, float size = 1) {
    std::vector<float> queries(length * D);
    for (float& value : queries) value = size * random_float();
    const Array q("q", Memory::Device, {length, D}, queries);
    const Array k = input("k", Memory::Device, {length, D}),
                v = input("v", Memory::Device, {length, D});
    const Array out = output("out", Memory::Device, {length, D});
    mention("length = %zu and window = %zu, with scores of about %g%s", length, window, size,
            window == 1 ? "; each query sees only itself" : "");
    const Trace trace = call([&] {
        launch_attention(q.data(), k.data(), v.data(), out.data(), int(length), int(window));
    });

    std::vector<double> means(length * D), sums(length);
    for (size_t query = 0; query < length; query++) {
        for (size_t key = query < window ? 0 : query - window + 1; key <= query; key++) {
            double dot = 0;
            for (size_t d = 0; d < D; d++) dot += q(query, d) * k(key, d);
            const double weight = std::exp(dot / 4);
            sums[query] += weight;
            for (size_t d = 0; d < D; d++) means[query * D + d] += weight * v(key, d);
        }
    }
    expect_result(trace, out, [&](size_t i) { return means[i] / sums[i / D]; }, 1e-3);
    return trace;
}

CHECK("is right for any length and window", 1, 2, 65, 200) {
    for (const size_t window : {5, 1, 2, 64, 65, 66, 1000}) run(n, window);
}
CHECK("is right for large scores", 100) { run(n, 30, 60); }
TRACE_CHECK("loads only the tiles in the window", 1024) {
    // For each block: its queries, and at most three tiles each of keys and values.
    expect_few_loads(run(n, 100), n * D * 15 / 2, false,
                     "Start at the first key that the block's first query sees, stop after its "
                     "last query, and read keys and values from the tiles.");
}
