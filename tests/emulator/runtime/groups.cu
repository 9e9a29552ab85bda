#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "fixture.cuh"

namespace cg = cooperative_groups;

template <unsigned size>
static __device__ cg::thread_block_tile<size> tile() {
    return cg::tiled_partition<size>(cg::this_thread_block());
}

static __device__ int mirrored(const cg::thread_group& group, int t) {
    __shared__ int values[64];
    values[t] = t;
    group.sync();
    return values[t ^ (group.size() - 1)];
}

TEST_CASE("blocks and tiles") {
    CHECK_THREADS(dim3(4, 4, 4), cg::this_thread_block().thread_rank(), t);
    CHECK_THREADS(dim3(4, 5), cg::this_thread_block().size(), 20);
    CHECK_THREADS(64, cg::this_grid().thread_rank(), t);
    CHECK_THREADS(64, tile<8>().thread_rank(), t % 8);
    CHECK_THREADS(64, tile<8>().meta_group_rank(), t / 8);
    CHECK_THREADS(64, tile<8>().meta_group_size(), 8);
    CHECK_THREADS(64, cg::tiled_partition<4>(tile<16>()).meta_group_rank(), t % 16 / 4);
    CHECK_THREADS(64, mirrored(cg::this_thread_block(), t), 63 - t);
    CHECK_THREADS(64, mirrored(cg::tiled_partition(cg::this_thread_block(), 8), t), t ^ 7);
}

TEST_CASE("a tile's shuffles and votes count within it") {
    CHECK_THREADS(64, tile<8>().shfl(t, 2), t / 8 * 8 + 2);
    CHECK_THREADS(64, tile<8>().shfl_down(t, 3), t % 8 < 5 ? t + 3 : t);
    CHECK_THREADS(64, tile<8>().shfl_up(t, 3), t % 8 < 3 ? t : t - 3);
    CHECK_THREADS(64, tile<32>().shfl_xor(make_int3(0, 0, t), 5).z, t ^ 5);
    CHECK_THREADS(64, tile<8>().ballot(t % 4 == 1), 0x22);
    CHECK_THREADS(64, tile<8>().any(t == 9), t / 8 == 1);
    CHECK_THREADS(64, tile<8>().all(t != 9), t / 8 != 1);
    CHECK_FROM_SM_70(64, tile<8>().match_any(t % 2), 0x55 << t % 2);
}

static __device__ auto thirds(int t) {
    return FROM_SM_70(cg::labeled_partition(tile<32>(), t % 3));
}

TEST_CASE("reductions and scans") {
    CHECK_THREADS(64, cg::reduce(tile<32>(), t, cg::plus<int>()), t < 32 ? 496 : 1520);
    CHECK_THREADS(64, cg::reduce(tile<4>(), 1.0F * t, cg::greater<float>()), t | 3);
    CHECK_THREADS(64, cg::reduce(tile<16>(), t, cg::less<int>()), t & ~15);
    CHECK_THREADS(64, cg::inclusive_scan(tile<8>(), 2), 2 * (t % 8 + 1));
    CHECK_THREADS(64, cg::exclusive_scan(tile<8>(), 2), 2 * (t % 8));
    CHECK_FROM_SM_70(32, thirds(t).thread_rank(), t / 3);
    CHECK_FROM_SM_70(32, cg::reduce(thirds(t), 1, cg::plus<int>()), t % 3 == 2 ? 10 : 11);
    CHECK_THREADS(32, cg::binary_partition(tile<32>(), t < 5).size(), t < 5 ? 5 : 27);
    CHECK_THREADS(32, t % 4 == 0 ? cg::coalesced_threads().shfl(t, 1) : 4, 4);
}
