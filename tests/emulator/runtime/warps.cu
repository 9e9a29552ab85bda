#include "fixture.cuh"

constexpr unsigned whole = ~0U;

TEST_CASE("shuffles and their widths") {
    CHECK_THREADS(64, __shfl_sync(whole, t, 5), t / 32 * 32 + 5);
    CHECK_THREADS(64, __shfl_sync(whole, t, t + 1), t / 32 * 32 + (t + 1) % 32);
    CHECK_THREADS(32, __shfl_sync(whole, t, t - 1), (t + 31) % 32);
    CHECK_THREADS(32, __shfl_sync(whole, t, 11, 8), t / 8 * 8 + 3);
    CHECK_THREADS(64, __shfl_up_sync(whole, t, 3), t % 32 < 3 ? t : t - 3);
    CHECK_THREADS(32, __shfl_up_sync(whole, t, 3, 8), t % 8 < 3 ? t : t - 3);
    CHECK_THREADS(64, __shfl_down_sync(whole, t, 3), t % 32 > 28 ? t : t + 3);
    CHECK_THREADS(32, __shfl_down_sync(whole, t, 3, 4), t % 4 > 0 ? t : t + 3);
    CHECK_THREADS(32, __shfl_down_sync(whole, t, 33 + t / 32), t == 31 ? t : t + 1);
    CHECK_THREADS(64, __shfl_xor_sync(whole, t, 21), t ^ 21);
    CHECK_THREADS(32, __shfl_xor_sync(whole, t, 8, 8), t & ~8);  // Only earlier groups can be read.
    CHECK_THREADS(32, __shfl_sync(whole, t, 7, 1), t);
}

TEST_CASE("shuffles of each type") {
    CHECK_THREADS(32, 2 * __shfl_xor_sync(whole, t - 0.5F, 1), 2 * (t ^ 1) - 1);
    CHECK_THREADS(32, 2 * __shfl_xor_sync(whole, t + 1e12 + 0.5, 1), 2 * (t ^ 1) + 2e12 + 1);
    CHECK_THREADS(32, __shfl_xor_sync(whole, -t * (1LL << 40), 1), -(t ^ 1) * (1LL << 40));
    CHECK_THREADS(32, __shfl_xor_sync(whole, size_t(t) << 40, 1), size_t(t ^ 1) << 40);
    CHECK_THREADS(32, __shfl_xor_sync(whole, whole - t, 1), whole - (t ^ 1));
    CHECK_THREADS(32, __shfl_xor_sync(whole, short(-t), 1), -(t ^ 1));
}

TEST_CASE("votes and matches") {
    CHECK_THREADS(64, __ballot_sync(whole, t % 2 == 0 && t < 40), t < 32 ? 0x55555555 : 0x55);
    CHECK_THREADS(64, __any_sync(whole, t == 40 ? 2 : 0), t >= 32);
    CHECK_THREADS(64, __all_sync(whole, t != 40), t < 32);
    CHECK_THREADS(96, __uni_sync(whole, t < 40), t < 32 || t >= 64);
    CHECK_THREADS(32, __ballot_sync(t < 16 ? 0xffff : 0xffff0000, 1), t < 16 ? 0xffff : 0xffff0000);
    CHECK_FROM_SM_70(32, __match_any_sync(whole, t % 4), 0x11111111U << t % 4);
    CHECK_FROM_SM_70(32, __match_any_sync(whole, t < 8 ? 0.0 : -0.0), t < 8 ? 0xff : ~0xffU);
}

static __device__ long long match_all(int value) {
    int equal = 7;
    const long long lanes = FROM_SM_70(__match_all_sync(whole, value, &equal));
    return 2 * lanes + equal;
}

static __device__ long long reduced(int which, int t) {
#if __CUDA_ARCH__ >= 800
    const unsigned bit = 1U << t % 8;
    const long long results[] = {__reduce_add_sync(whole, -t),     __reduce_min_sync(whole, 3 - t),
                                 __reduce_max_sync(whole, 3 - t),  __reduce_max_sync(whole, 3U - t),
                                 __reduce_and_sync(whole, ~bit),   __reduce_or_sync(whole, bit),
                                 __reduce_xor_sync(whole, t + 1U), __reduce_add_sync(whole, whole)};
    return results[which];
#else
    return which + t;
#endif
}

TEST_CASE("reductions") {
    CHECK_FROM_SM_70(64, match_all(t == 40), t < 32 ? 2LL * whole + 1 : 0);
    const long long results[] = {-496, -28, 3, whole, ~0xffU, 0xff, 32, whole - 31};
    if (major_version() >= 8) CHECK_THREADS(32, reduced(t % 8, t), results[t % 8]);
}

static __device__ int from_two_branches(int t) {
    if (t % 2 == 0) return __shfl_xor_sync(whole, 100 + t, 1);
    return -__shfl_xor_sync(whole, 200 + t, 1);
}

// Each group of active lanes counts itself through its first lane.
static __device__ int count_by_leaders(int t) {
    __shared__ int total;
    if (t == 0) total = 0;
    __syncthreads();
    if (t % 3 == 0) {
        const unsigned active = __activemask();
        if (t % 32 == __ffs(active) - 1) atomicAdd(&total, __popc(active));
    }
    __syncthreads();
    return total;
}

static __device__ int neighbour_in_half_warp(int t) {
    __shared__ int values[64];
    values[t] = t;
    __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000);
    return values[t ^ 15];
}

TEST_CASE("lanes that are missing, elsewhere or arranged in rows") {
    CHECK_THREADS(40, __ballot_sync(whole, 1), t < 32 ? whole : 0xff);
    CHECK_THREADS(40, __all_sync(whole, 1), 1);
    CHECK_THREADS(40, __activemask(), t < 32 ? whole : 0xff);
    CHECK_THREADS(32, t < 5 ? __activemask() : 0, t < 5 ? 31 : 0);
    CHECK_THREADS(dim3(8, 4, 2), __shfl_down_sync(whole, threadIdx.y, 8),
                  t % 32 < 24 ? t % 32 / 8 + 1 : 3);
    CHECK_THREADS(dim3(5, 13), __shfl_sync(whole, t, 0), t / 32 * 32);
    CHECK_THREADS(32, from_two_branches(t), t % 2 == 0 ? 201 + t : -99 - t);
    CHECK_THREADS(100, count_by_leaders(t), 34);
    CHECK_THREADS(64, neighbour_in_half_warp(t), t ^ 15);
}

static __global__ void vote_after_some_left(int* ballot) {
    if (threadIdx.x >= 20) return;
    const unsigned lanes = __ballot_sync(whole, 1);
    if (threadIdx.x == 0) *ballot = int(lanes);
}

TEST_CASE_FIXTURE(Arrays, "lanes that have ended hold nobody up") {
    vote_after_some_left<<<1, 32>>>(device);
    CHECK(first_on_device() == 0xfffff);
}
