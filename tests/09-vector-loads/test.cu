#include "add.cuh"
#include "tests/lessons/striding.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("any array may start off a 16-byte boundary, and any tail is added") {
    const std::array<size_t, 3> skews[] = {{0, 0, 0}, {1, 0, 0}, {0, 2, 0},
                                           {0, 0, 3}, {1, 1, 1}, {4, 8, 12}};
    for (const auto& skew : skews) {
        for (const size_t n : {2, 3, 4, 5, 3071, 3072, 3073, 3074}) {
            INFO("n = ", n, ", skews ", skew[0], " ", skew[1], " ", skew[2]);
            const Problem problem(Place::device, n, skew);
            launch_add(problem.a.data(), problem.b.data(), problem.c.data(), n);
            problem.check();
        }
    }
}

TEST_CASE("there is a thread for each float4") {
    CHECK(block_count(4 * block_size) == 1);
    CHECK(block_count(4 * block_size + 1) == 2);
}
