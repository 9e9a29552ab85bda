// Mistakes with asynchronous copies, tensor cores, graphs and cuBLAS.
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "cases.h"
#include "stages.cuh"

namespace wmma = nvcuda::wmma;

#define FETCH(i) __pipeline_memcpy_async(&stage[(i) % 2][t], v + 64 * (i) + t, 4), __pipeline_commit()
#define COPY_STAGES __shared__ int stage[2][64]; int t = threadIdx.x, sum = 0
#define RUN_COPIES(kernel) Array<int> v(448, 1), out(64); kernel<<<1, 64>>>(v.p, out.p); return out.all(6)

__global__ void no_wait_k(const int* v, int* out) {
    COPY_STAGES;
    FETCH(0);
    __syncthreads();
    out[t] = sum + stage[0][63 - t];  // <- error data-race a __syncthreads() is no such wait
}
CASE(no_wait) { RUN_COPIES(no_wait_k); }

__global__ void wait_leaves_too_many_k(const int* v, int* out) {
    COPY_STAGES;
    FETCH(0), FETCH(1);
    __pipeline_wait_prior(2);
    out[t] = sum + stage[0][t];  // <- error data-race must be at most 1 !__syncthreads
}
CASE(wait_leaves_too_many) { RUN_COPIES(wait_leaves_too_many_k); }

__global__ void no_barrier_after_wait_k(const int* v, int* out) {
    COPY_STAGES;
    FETCH(0);
    __pipeline_wait_prior(0);
    out[t] = sum + stage[0][t % 32];  // <- error data-race wait covers only its own copies
}
CASE(no_barrier_after_wait) { RUN_COPIES(no_barrier_after_wait_k); }

__global__ void barrier_before_wait_k(const int* v, int* out) {
    COPY_STAGES;
    FETCH(0);
    __syncthreads();
    __pipeline_wait_prior(0);
    out[t] = sum + stage[0][63 - t];  // <- error data-race belongs after it
}
CASE(barrier_before_wait) { RUN_COPIES(barrier_before_wait_k); }

__global__ void stage_still_read_k(const int* v, int* out) {
    COPY_STAGES;
    FETCH(0);
    for (int i = 0; i < 6; i++) {
        FETCH(i + 1);
        __pipeline_wait_prior(1);
        __syncthreads();
        sum += stage[i % 2][63 - t];  // <- error data-race the copy that overwrites them
    }
    out[t] = sum;
}
CASE(stage_still_read) { RUN_COPIES(stage_still_read_k); }

__global__ void misaligned_copy_k(const int* v, int* out) {
    __shared__ int4 tile[64];
    __pipeline_memcpy_async(tile + threadIdx.x, v + 1, 16);  // <- error misaligned multiple of 16
}
CASE(misaligned_copy) { RUN_COPIES(misaligned_copy_k); }

__global__ void copy_backwards_k(int* v, int* out) {
    COPY_STAGES;
    __pipeline_memcpy_async(v + t, &stage[0][t], 4);  // <- error bad-copy destination comes first
}
CASE(copy_backwards) { RUN_COPIES(copy_backwards_k); }

__global__ void wrong_first_phase_k(const int* v, int* out) {
    STAGES(64);
    if (t == 64) { EXPECT(full, 256); BULK(stage[0], v, 256, full); }  // <- error data-race parity names a phase that had ended
    if (t < 64) { WAIT(full, 1); out[t] = stage[0][t]; }
}
CASE(wrong_first_phase) { RUN_STAGES(wrong_first_phase_k); }

__global__ void phase_never_flips_k(const int* v, int* out) {
    STAGES(64);
    FEED(256)  // <- error deadlock parity names a phase that had ended
    if (t < 64) EACH_STEP { WAIT(full + s, 0); sum += stage[s][t]; ARRIVE(empty + s); }
    if (t < 64) out[t] = sum;
}
CASE(phase_never_flips) { RUN_STAGES(phase_never_flips_k); }

__global__ void released_too_soon_k(const int* v, int* out) {
    STAGES(64);
    FEED(256)  // <- error data-race a wait that every reader signals !parity
    if (t < 64) EACH_STEP { WAIT(full + s, phase); ARRIVE(empty + s); sum += stage[s][t]; }
    if (t < 64) out[t] = sum;
}
CASE(released_too_soon) { RUN_STAGES(released_too_soon_k); }

__global__ void bulk_not_awaited_k(const int* v, int* out) {
    STAGES(64);
    if (t == 64) { EXPECT(full, 256); BULK(stage[0], v, 256, full); }
    __syncthreads();
    if (t < 64) out[t] = stage[0][t];  // <- error data-race a wait on its mbarrier
}
CASE(bulk_not_awaited) { RUN_STAGES(bulk_not_awaited_k); }

__global__ void too_many_bytes_expected_k(const int* v, int* out) {
    STAGES(64);
    FEED(512)
    if (t < 64) WAIT(full, 0);  // <- error deadlock 63 others wait for phase 0 of the mbarrier `full[0]`, which has 1 of its 1 arrival and expects 256 more bytes
}
CASE(too_many_bytes_expected) { RUN_STAGES(too_many_bytes_expected_k); }

__global__ void too_few_arrive_k(const int* v, int* out) {
    STAGES(64);
    FEED(256)
    if (t < 64) EACH_STEP {
        WAIT(full + s, phase);  // <- error deadlock thread 64 of block 0 waits for phase 0 of the mbarrier `empty[0]`, which has 2 of its 64 arrivals
        if (t % 32 == 0) ARRIVE(empty + s);
    }
}
CASE(too_few_arrive) { RUN_STAGES(too_few_arrive_k); }

__global__ void first_fill_waits_k(const int* v, int* out) {
    STAGES(64);
    if (t == 64) { WAIT(empty, 0); EXPECT(full, 256); BULK(stage[0], v, 256, full); }
    if (t < 64) { WAIT(full, 0); ARRIVE(empty); }  // <- error deadlock its first fill must not wait
}
CASE(first_fill_waits) { RUN_STAGES(first_fill_waits_k); }

__global__ void never_initialised_k(const int* v, int* out) {
    __shared__ unsigned long long barrier;
    ARRIVE(&barrier);  // <- error bad-barrier not initialised
}
CASE(never_initialised) { RUN_STAGES(never_initialised_k); }

__global__ void named_count_k(const int* v, int* out) {
    if (threadIdx.x < 64) asm volatile("bar.sync 1, 96;");  // <- error deadlock barrier 1, which has 64 of its 96 arrivals
    __syncthreads();
}
CASE(named_count) { RUN_STAGES(named_count_k); }

__global__ void named_for_others_k(const int* v, int* out) {
    __shared__ int flag;
    if (threadIdx.x == 0) flag = 6;
    if (threadIdx.x < 64) asm volatile("bar.sync 1, 64;" ::: "memory");
    if (threadIdx.x >= 32) out[threadIdx.x - 32] = flag;  // <- error data-race thread 64
}
CASE(named_for_others) { RUN_STAGES(named_for_others_k); }

__global__ void store_still_reading_k(int* out) {
    __shared__ __align__(16) int tile[64];
    for (int i = 0; i < 2; i++) {
        tile[threadIdx.x] = i;  // <- error data-race overwrites a stage that is still in use
        __syncthreads();
        if (threadIdx.x == 0) BULK_OUT(out + 64 * i, tile, 256);
        __syncthreads();
    }
}
CASE(store_still_reading) { Array<int> out(128); store_still_reading_k<<<1, 64>>>(out.p); return out.all(0); }

#define TILE __shared__ __align__(128) half tile[1024]; float d[4] = {}; fill(tile, 1)
#define RUN_WARPGROUP(kernel) Array<float> out(512); kernel<<<1, 128>>>(out.p, 4); return out.all(16)

__global__ void accumulator_too_soon_k(float* out, int) {
    TILE;
    WGMMA(d, tile, tile);
    out[threadIdx.x] = d[0];  // <- error missing-sync wait_group 0
    WGMMA_WAIT(0);
}
CASE(accumulator_too_soon) { RUN_WARPGROUP(accumulator_too_soon_k); }

__global__ void accumulators_in_local_memory_k(float* out, int n) {
    TILE;
    for (int i = 0; i < n; i++) { WGMMA(d, tile, tile); WGMMA_WAIT(1); }
    for (int i = 0; i < n; i++) out[4 * threadIdx.x + i] = d[i];  // <- error missing-sync
}
CASE(accumulators_in_local_memory) { RUN_WARPGROUP(accumulators_in_local_memory_k); }

__global__ void tile_still_multiplied_k(float* out, int) {
    TILE;
    WGMMA(d, tile, tile);
    __syncthreads();
    tile[threadIdx.x] = 2;  // <- error data-race the wgmma that reads it
    WGMMA_WAIT(0);
}
CASE(tile_still_multiplied) { RUN_WARPGROUP(tile_still_multiplied_k); }

__global__ void half_a_warpgroup_k(float* out, int) {
    TILE;
    if (threadIdx.x < 64) { WGMMA(d, tile, tile); WGMMA_WAIT(0); }  // <- error bad-matrix only 2 of the warpgroup's 4 warps
}
CASE(half_a_warpgroup) { RUN_WARPGROUP(half_a_warpgroup_k); }

using Left = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
#define RUN_FRAGMENT(kernel) Array<half> v(1024, 1.f); Array<float> out(32); kernel<<<1, 32>>>(v.p, out.p); return out.all(1)

__global__ void some_lanes_k(const half* v, float* out) {
    Left a;
    if (threadIdx.x < 20) wmma::load_matrix_sync(a, v, 16);  // <- error bad-matrix only 20 of the warp's 32 lanes
    __syncthreads();
}
CASE(some_lanes) { RUN_FRAGMENT(some_lanes_k); }

__global__ void tile_for_each_thread_k(const half* v, float* out) {
    Left a;
    wmma::load_matrix_sync(a, v + 16 * threadIdx.x, 16);  // <- error bad-matrix threadIdx.x / 32
}
CASE(tile_for_each_thread) { RUN_FRAGMENT(tile_for_each_thread_k); }

__global__ void odd_leading_k(const half* v, float* out) {
    Left a;
    wmma::load_matrix_sync(a, v, 17);  // <- error misaligned must be a multiple of 8
}
CASE(odd_leading) { RUN_FRAGMENT(odd_leading_k); }

__global__ void odd_address_k(const half* v, float* out) {
    Left a;
    wmma::load_matrix_sync(a, v + 2, 16);  // <- error misaligned 4 bytes past a multiple of 32
}
CASE(odd_address) { RUN_FRAGMENT(odd_address_k); }

__global__ void ragged_fragment_k(const half* v, float* out) {
    Left a;
    wmma::load_matrix_sync(a, v + 784, 16);  // <- error out-of-bounds element 1024
    out[threadIdx.x] = a.x[2];
}
CASE(ragged_fragment) { RUN_FRAGMENT(ragged_fragment_k); }

CASE(strides_in_elements) {
    Array<float> v(100);
    CUtensorMap map;
    const cuuint64_t extents[] = {10, 10}, strides[] = {10};
    const cuuint32_t box[] = {4, 4}, steps[] = {1, 1};
    return !cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, v.p, extents, strides, box, steps, {}, {}, {}, {});  // <- error bad-argument multiple of 16 bytes
}

CASE(wait_in_capture) {
    cudaStream_t stream;
    cudaStreamCreate(&stream), cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    return !cudaStreamSynchronize(stream);  // <- error bad-capture only records work
}

CASE(branches_of_a_graph_race) {
    Array<int> v(32);
    cudaStream_t one, two;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamCreate(&one), cudaStreamCreate(&two), cudaEventCreate(&event);
    cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, one), cudaStreamWaitEvent(two, event);
    plus_one<<<1, 32, 0, one>>>(v.p, 32);
    plus_one<<<1, 32, 0, two>>>(v.p, 32);  // <- error missing-sync
    cudaEventRecord(event, two), cudaStreamWaitEvent(one, event);
    cudaStreamEndCapture(one, &graph), cudaGraphInstantiate(&ready, graph), cudaGraphLaunch(ready, one);
    return v.all(2);
}

__global__ void read_before_dependency_k(const int* v, int* out) {
    const int early = v[threadIdx.x];  // <- error missing-sync cudaGridDependencySynchronize
    cudaGridDependencySynchronize();
    out[threadIdx.x] = early;
}
CASE(read_before_dependency) {
    Array<int> v(32), out(32);
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization, {1}};
    const cudaLaunchConfig_t shape{1, 32, 0, nullptr, &early, 1};
    plus_one<<<1, 32>>>(v.p, 32);
    cudaLaunchKernelEx(&shape, read_before_dependency_k, v.p, out.p);
    return out.all(1);
}

// C of 2 x 3 from A of 2 x 4, both by rows.
struct Product {
    Array<float> a{8, 1}, b{12, 1}, c{6};
    cublasHandle_t handle;
    float one = 1, zero = 0;
    Product() { cublasCreate(&handle), cudaDeviceSynchronize(); }
};
#define SGEMM(m, n, a, lda, b, ldb, c, ldc) cublasSgemm(p.handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, 4, &p.one, a, lda, b, ldb, &p.zero, c, ldc)

CASE(leading_too_short) { Product p; SGEMM(2, 3, p.a.p, 4, p.b.p, 3, p.c.p, 3); return p.c.all(4); }  // <- error bad-argument column-major
CASE(leading_too_long) { Product p; SGEMM(2, 3, p.a.p, 4, p.b.p, 4, p.c.p, 2); return p.c.all(4); }  // <- error out-of-bounds column-major
CASE(host_matrix) { Product p; float a[8] = {}; SGEMM(3, 2, p.b.p, 3, a, 4, p.c.p, 3); return p.c.all(0); }  // <- error host-pointer-in-kernel host memory as B

CASE(matrix_never_written) {
    Product p;
    float* a;
    cudaMalloc(&a, 32);
    SGEMM(3, 2, p.b.p, 3, a, 4, p.c.p, 3);  // <- error uninitialized-read cublasSgemm read element 0
    return p.c.all(4);
}

CASE(library_in_another_stream) {
    Product p;
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cublasSetStream(p.handle, stream);
    SGEMM(3, 2, p.b.p, 3, p.a.p, 4, p.c.p, 3);
    cudaMemset(p.a.p, 0, 32);  // <- error missing-sync cublasSgemm in stream 1 reads it
    return p.c.all(4);
}
