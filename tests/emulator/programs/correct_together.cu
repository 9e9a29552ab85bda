// Right programs whose threads cooperate, in the forms that courses and books give them.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>

#include "cases.h"

namespace cg = cooperative_groups;
constexpr unsigned whole = 0xffffffffu;

CASE(has_gpu) { return cudaFree(nullptr) == cudaSuccess; }

__device__ int warp_sum(int x) {
    for (int step = 16; step > 0; step /= 2) x += __shfl_down_sync(whole, x, step);
    return x;
}
__global__ void two_levels_k(const int* v, int* total, int n) {
    __shared__ int part[32];
    int x = warp_sum(INDEX < n ? v[INDEX] : 0);
    if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = x;
    __syncthreads();
    x = threadIdx.x < blockDim.x / 32 ? part[threadIdx.x] : 0;
    if (threadIdx.x < 32) x = warp_sum(x);
    if (threadIdx.x == 0) atomicAdd(total, x);
}
CASE(two_levels) { Array<int> v(1000, 3), t(1); two_levels_k<<<4, 256>>>(v.p, t.p, 1000); return t.all(3000); }

// Lanes past the mask's last give undefined values, which are then dropped.
__global__ void ballot_mask_k(const int* v, int* total, int n) {
    const unsigned mask = __ballot_sync(whole, threadIdx.x < n);
    if (threadIdx.x >= n) return;
    int x = v[threadIdx.x];
    for (int step = 16; step > 0; step /= 2) {
        const int other = __shfl_down_sync(mask, x, step);
        if (threadIdx.x + step < n) x += other;
    }
    if (threadIdx.x == 0) *total = x;
}
CASE(ballot_mask) { Array<int> v(21, 2), t(1); ballot_mask_k<<<1, 32>>>(v.p, t.p, 21); return t.all(42); }

__global__ void eight_lanes_k(const int* v, int* total) {
    if (threadIdx.x < 8) {
        int x = v[threadIdx.x];
        for (int step = 4; step > 0; step /= 2) x += __shfl_down_sync(0xff, x, step);
        if (threadIdx.x == 0) *total = x;
    }
}
CASE(eight_lanes) { Array<int> v(8, 2), t(1); eight_lanes_k<<<1, 64>>>(v.p, t.p); return t.all(16); }

__global__ void last_warp_k(int* total) {
    __shared__ int part[64];
    const int t = threadIdx.x;
    part[t] = 1;
    __syncthreads();
    if (t >= 32) return;
    int x = part[t];
    for (int half = 32; half > 0; half /= 2) {
        x += part[t + half];
        __syncwarp();
        part[t] = x;
        __syncwarp();
    }
    if (t == 0) *total = x;
}
CASE(last_warp) { Array<int> t(1); last_warp_k<<<1, 64>>>(t.p); return t.all(64); }

__global__ void half_warps_k(int* v) {
    __shared__ int tile[32];
    const int t = threadIdx.x;
    tile[t] = 1;
    __syncwarp(t < 16 ? 0x0000ffff : 0xffff0000);
    v[t] = tile[t ^ 15];
}
CASE(half_warps) { Array<int> v(32); half_warps_k<<<1, 32>>>(v.p); return v.all(1); }

__global__ void aggregated_k(int* count, int* out) {
    if (INDEX % 3 != 0) return;
    const unsigned active = __activemask();
    const int lane = threadIdx.x % 32, leader = __ffs(active) - 1;
    int first = 0;
    if (lane == leader) first = atomicAdd(count, __popc(active));
    out[__shfl_sync(active, first, leader) + __popc(active & ((1u << lane) - 1))] = 1;
}
CASE(aggregated) { Array<int> c(1), out(64); aggregated_k<<<2, 96>>>(c.p, out.p); return out.all(1); }

__global__ void scan_k(int* v) {
    __shared__ int tile[2][128];
    int t = threadIdx.x, from = 0;
    tile[0][t] = v[t];
    for (int step = 1; step < 128; step *= 2, from ^= 1) {
        __syncthreads();
        tile[from ^ 1][t] = tile[from][t] + (t >= step ? tile[from][t - step] : 0);
    }
    v[t] = tile[from][t] - t;
}
CASE(scan) { Array<int> v(128, 1); scan_k<<<1, 128>>>(v.p); return v.all(1); }

__global__ void until_settled_k(int* v) {
    __shared__ bool changed;
    do {
        __syncthreads();
        if (threadIdx.x == 0) changed = false;
        __syncthreads();
        if (v[threadIdx.x] < 3) ++v[threadIdx.x], changed = true;
        __syncthreads();
    } while (changed);
}
CASE(until_settled) { Array<int> v(64); until_settled_k<<<1, 64>>>(v.p); return v.all(3); }

__global__ void same_shared_value_k(int* v, int value) {
    __shared__ int scale;
    scale = value;
    __syncthreads();
    v[INDEX] = scale;
}
CASE(same_shared_value) { Array<int> v(128); same_shared_value_k<<<2, 64>>>(v.p, 7); return v.all(7); }

__global__ void whole_block_branches_k(int* v) {
    __shared__ int tile[32];
    if (blockIdx.x == 0) {
        tile[threadIdx.x] = 1;
        __syncthreads();
        v[INDEX] = tile[31 - threadIdx.x];
    } else {
        v[INDEX] = 1;
    }
}
CASE(whole_block_branches) { Array<int> v(64); whole_block_branches_k<<<2, 32>>>(v.p); return v.all(1); }

__global__ void spare_threads_return_k(int* v, int n) {
    __shared__ int tile[64];
    if (threadIdx.x >= n) return;
    tile[threadIdx.x] = 1;
    __syncthreads();
    v[threadIdx.x] = tile[n - 1 - threadIdx.x];
}
CASE(spare_threads_return) { Array<int> v(50); spare_threads_return_k<<<1, 64>>>(v.p, 50); return v.all(1); }

__global__ void carved_k(float* v) {
    extern __shared__ float floats[];
    extern __shared__ int ints[];
    floats[threadIdx.x] = 2;
    ints[blockDim.x + threadIdx.x] = 3;
    __syncthreads();
    v[threadIdx.x] = floats[31 - threadIdx.x] * ints[63 - threadIdx.x];
}
CASE(carved) { Array<float> v(32); carved_k<<<1, 32, 256>>>(v.p); return v.all(6); }

__global__ void tiles_k(int* total) {
    const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    const int sum = cg::reduce(tile, 1, cg::plus<int>());
    if (tile.thread_rank() == 0) atomicAdd(total, sum);
}
CASE(tiles) { Array<int> t(1); tiles_k<<<2, dim3(8, 12)>>>(t.p); return t.all(192); }

__global__ void halves_k(float* v) {
    const __half2 pair = __floats2half2_rn(v[INDEX], 2);
    v[INDEX] = __half2float(__hadd(__low2half(pair), __high2half(pair)));
}
CASE(halves) { Array<float> v(32, 1.5f); halves_k<<<1, 32>>>(v.p); return v.all(3.5f); }

struct Particle { float x, y; int id; };
__global__ void one_member_k(Particle* p, int n) { if (INDEX < n) p[INDEX].x = 1; }
CASE(one_member) { Array<Particle> p(64); one_member_k<<<2, 32>>>(p.p, 64); return p.fetch()[63].x == 1; }

__global__ void own_array_k(int* v) {
    int counts[4] = {};
    for (int* at = counts; at != &counts[4]; ++at) *at = 1;
    v[INDEX] = counts[INDEX % 4];
}
CASE(own_array) { Array<int> v(32); own_array_k<<<1, 32>>>(v.p); return v.all(1); }

__global__ void clamped_k(unsigned char* v, float x) { v[INDEX] = (unsigned char)fminf(fmaxf(x, 0.f), 255.f); }
CASE(clamped) { Array<unsigned char> v(32); clamped_k<<<1, 32>>>(v.p, 300); return v.all(255); }

__global__ void pool_k(int* v) {
    for (int round = 0; round < 20000; ++round) {
        int* own = (int*)malloc(1024);
        *own = 1;
        v[0] = *own;
        free(own);
    }
}
CASE(heap_used_again) { Array<int> v(1); pool_k<<<1, 1>>>(v.p); return v.all(1); }
