// The parts of the benchmark that need no GPU.
#include <doctest/doctest.h>

#include <cstdlib>

#include "tools/bench/results.h"
#include "tools/bench/sizes.h"

namespace {

std::string printed(const auto& print) {
    char* text = nullptr;
    size_t length = 0;
    std::FILE* file = open_memstream(&text, &length);
    print(file);
    CHECK(std::fclose(file) == 0);
    std::string copy(text, length);
    std::free(text);
    return copy;
}

const Machine machine{"A \"big\", fast GPU", "CPU", 8, "13.0", 2400};
const std::vector<Result> results{{"kernel", "cub", 1000, 2.5, 2.25, 3, 101, false},
                                  {"kernel", "cub", 1'000'000, 10, 9, 11, 5, true}};

}  // namespace

TEST_CASE("sizes run from 1000 to the largest, through 10^6 and 2^26") {
    CHECK(sizes_up_to(largest_size) == std::vector<size_t>{1000, 10'000, 100'000, 1'000'000,
                                                           1 << 22, 1 << 24, 1 << 26, 1 << 28});
    CHECK(sizes_up_to(10'000) == std::vector<size_t>{1000, 10'000});
    CHECK(sizes_up_to(5) == std::vector<size_t>{5});
}

TEST_CASE("the largest size shrinks to fit a small card or host") {
    constexpr double gib = 1 << 30;
    CHECK(shrink_to_fit(largest_size, 80 * gib, 64 * gib) == 1 << 28);
    CHECK(shrink_to_fit(largest_size, 1.8 * gib, 64 * gib) == 1 << 26);
    CHECK(shrink_to_fit(largest_size, 80 * gib, 5 * gib) == 1 << 27);
}

TEST_CASE("the CSV quotes its text") {
    const std::string csv = printed([](std::FILE* file) { write_csv(file, machine, results); });
    CHECK(csv.starts_with("scope,name,n,median_us,"));
    CHECK(csv.find("\nkernel,cub,1000,2.500,2.250,3.000,101,0,2400.0,"
                   "\"A \"\"big\"\", fast GPU\",\"CPU\",8,13.0,1\n") != std::string::npos);
}

TEST_CASE("the table counts 12 bytes an element, and only with a flushed cache") {
    const auto table = [](const std::vector<size_t>& sizes) {
        return printed([&](std::FILE* f) { print_table(f, "kernel", machine, sizes, results); });
    };
    CHECK(table({1000, 1'000'000}).ends_with("2.50     10.00  50.0% of peak\n"));
    CHECK(table({1000}).ends_with("2.50\n"));
}
