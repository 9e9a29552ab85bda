#include <set>

#include "tests/lessons/striding.cuh"

// The sums alone cannot show that copies may overlap, so watch which streams they go to.
static std::set<cudaStream_t> streams_used;
#define cudaMemcpyAsync(to, from, bytes, kind, stream) \
    (streams_used.insert(stream), cudaMemcpyAsync(to, from, bytes, kind, stream))
#include "add.cuh"

TEST_STRIDING_KERNEL()

TEST_CASE("streamed_trip is right whether or not the pieces divide n, and uses both streams") {
    cudaStream_t streams[2];
    for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));
    const auto add_in_streams = through_gpu<Arrays>(
        [&](Arrays host, Arrays gpu, size_t n) { streamed_trip(host, gpu, n, streams); });
    check_add(Place::pinned, add_in_streams);
    check_sizes(Place::pinned, add_in_streams, {chunk, chunk + 1, 2 * chunk});
    CHECK(streams_used == std::set<cudaStream_t>{streams[0], streams[1]});
    for (cudaStream_t stream : streams) CUDA_CHECK(cudaStreamDestroy(stream));
}
