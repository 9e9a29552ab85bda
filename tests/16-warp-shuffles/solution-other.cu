// Cooperative groups scan each warp, and then the totals.
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

__global__ void scan(const int* x, int* sums, unsigned n) {
    namespace cg = cooperative_groups;
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    __shared__ int totals[32];
    const unsigned t = threadIdx.x;
    const int own = cg::inclusive_scan(warp, t < n ? x[t] : 0);
    if (t % 32 == 31) totals[t / 32] = own;
    __syncthreads();
    const int before = warp.shfl(cg::exclusive_scan(warp, totals[t % 32]), t / 32);
    if (t < n) sums[t] = own + before;
}

void launch_prefix_sum(const int* x, int* sums, unsigned n) { scan<<<1, 1024>>>(x, sums, n); }
