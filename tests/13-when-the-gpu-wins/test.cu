#include "add.cuh"
#include "tests/lessons/striding.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("the CPU and the GPU do the same number of adds") {
    const auto arrays = [](const Problem& p) { return Arrays{p.a.data(), p.b.data(), p.c.data()}; };
    for (const size_t n : {1, 33, 1025, 10'003}) {
        for (const int adds : {1, 2, 5}) {
            INFO("n = ", n, ", adds = ", adds);
            // Pinned, so that the check reads it directly and a missing wait shows.
            const Problem gpu(Place::pinned, n), one(Place::pageable, n), all(Place::pageable, n);
            adds_on_gpu(arrays(gpu), n, adds);
            adds_on_cpu(arrays(one), n, adds, false);
            adds_on_cpu(arrays(all), n, adds, true);
            for (const Problem* problem : {&gpu, &one, &all}) problem->check(adds);
        }
    }
}
