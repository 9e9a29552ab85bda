#include "add.cuh"
#include "tests/lessons/striding.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("staged_trip is right, also when a worker's buffers are used again") {
    const Buffer staging(Place::pinned, nans(staging_bytes / sizeof(float)));
    const auto add_by_staging = through_gpu<Arrays>(
        [&](Arrays host, Arrays gpu, size_t n) { staged_trip(host, gpu, n, staging.data()); });
    check_add(Place::pageable, add_by_staging);
    check_sizes(Place::pageable, add_by_staging, {chunk, workers * chunk + 5});
}

TEST_CASE("at most 128 MiB is pinned") { CHECK(staging_bytes <= size_t{128} << 20); }
