#include <omp.h>
#include <sys/time.h>

#include <cassert>
#include <chrono>
#include <cstring>

#include "cases.h"

__global__ void plain_sum_k(int* total) {
    *total += 1;  // <- error data-race atomicAdd
}
CASE(plain_sum) { Array<int> t(1); plain_sum_k<<<1, 32>>>(t.p); return t.all(32); }

__global__ void no_block_index_k(int* v) {
    v[threadIdx.x] = INDEX;  // <- error data-race thread 0 of block 1 wrote element 0
}
CASE(no_block_index) { Array<int> v(64); no_block_index_k<<<2, 32>>>(v.p); return v.all(1); }

__global__ void swapped_shape_k(int* v) {
    v[threadIdx.x] = INDEX;  // <- error data-race each block has one thread
}
CASE(swapped_shape) { Array<int> v(8); swapped_shape_k<<<8, 1>>>(v.p); return v.all(1); }

__global__ void shift_in_place_k(int* v) {
    v[threadIdx.x] = v[threadIdx.x + 1];  // <- error data-race read into a variable
}
CASE(shift_in_place) { Array<int> v(33); shift_in_place_k<<<1, 32>>>(v.p); return v.all(0); }

__global__ void no_barrier_k(int* v) {
    __shared__ int tile[64];
    tile[threadIdx.x] = v[threadIdx.x];  // <- error data-race __syncthreads
    v[threadIdx.x] = tile[63 - threadIdx.x];
}
CASE(no_barrier) { Array<int> v(64); no_barrier_k<<<1, 64>>>(v.p); return v.all(0); }

__global__ void no_second_barrier_k(int* v) {
    __shared__ int tile[64];
    for (int round = 0; round < 2; ++round) {
        tile[threadIdx.x] = round;
        __syncthreads();
        v[threadIdx.x] += tile[63 - threadIdx.x];  // <- error data-race the other write
    }
}
CASE(no_second_barrier) { Array<int> v(64); no_second_barrier_k<<<1, 64>>>(v.p); return v.all(1); }

__global__ void barrier_across_blocks_k(int* v, int* out) {
    v[INDEX] = 1;
    __syncthreads();
    if (INDEX == 20) *out = v[9];  // <- error data-race thread 1 of block 1 wrote it
}
CASE(barrier_across_blocks) { Array<int> v(24), o(1); barrier_across_blocks_k<<<3, 8>>>(v.p, o.p); return o.all(1); }

__global__ void cleared_in_kernel_k(int* total) {
    if (INDEX == 0) *total = 0;
    atomicAdd(total, 1);  // <- error data-race
}
CASE(cleared_in_kernel) { Array<int> t(1); cleared_in_kernel_k<<<2, 8>>>(t.p); return t.all(16); }

__global__ void total_read_early_k(int* total, int* out) {
    atomicAdd(total, 1);
    if (INDEX == 7) *out = *total;  // <- error data-race
}
CASE(total_read_early) { Array<int> t(1), o(1); total_read_early_k<<<1, 8>>>(t.p, o.p); return o.all(8); }

__global__ void same_byte_k(char* v) {
    v[threadIdx.x / 2] = threadIdx.x;  // <- error data-race
}
CASE(same_byte) { Array<char> v(4); same_byte_k<<<1, 8>>>(v.p); return v.all(1); }

__global__ void two_barriers_k(int* v) {
    if (threadIdx.x < 16) {
        __syncthreads();  // <- error bad-barrier thread 16
    } else {
        __syncthreads();
    }
    v[threadIdx.x] = 1;
}
CASE(two_barriers) { Array<int> v(32); two_barriers_k<<<1, 32>>>(v.p); return v.all(1); }

__global__ void barrier_in_branch_k(int* v) {
    for (int half = 16; half > 0; half /= 2) {
        if (threadIdx.x < half) __syncthreads();  // <- error bad-barrier
    }
    __syncthreads();
    v[threadIdx.x] = 1;
}
CASE(barrier_in_branch) { Array<int> v(32); barrier_in_branch_k<<<1, 32>>>(v.p); return v.all(1); }

struct Streams {
    cudaStream_t a, b;
    int* pinned;
    explicit Streams(unsigned flags = 0) {
        cudaStreamCreateWithFlags(&a, flags), cudaStreamCreateWithFlags(&b, flags);
        cudaMallocHost(&pinned, 256);
        std::memset(pinned, 0, 256);
    }
    ~Streams() { cudaFreeHost(pinned); }
};

CASE(managed_read_early) {
    int* v;
    cudaMallocManaged(&v, 16);
    v[0] = 0;
    plus_one<<<1, 1>>>(v, 1);
    return v[0] == 1;  // <- error missing-sync the host read
}
CASE(assert_before_wait) {
    Streams s;
    plus_one<<<1, 1>>>(s.pinned, 1);
    assert(s.pinned[0] == 1);  // <- error missing-sync
    return true;
}
CASE(buffer_refilled_early) {
    Streams s;
    Array<int> v(64);
    cudaMemcpyAsync(v.p, s.pinned, 256, cudaMemcpyHostToDevice, s.a);
    std::memset(s.pinned, 1, 256);  // <- error missing-sync the host wrote
    return v.all(0);
}
CASE(buffer_refilled_out_of_order) {
    Streams s;
    Array<int> v(64);
    volatile int count = 8, *p = s.pinned;
    cudaMemcpyAsync(v.p, s.pinned, 256, cudaMemcpyHostToDevice, s.a);
    p[16] = 1; for (int i = 0; i < count; ++i) p[i] = 1;  // <- error missing-sync the host wrote element 0 of
    return v.all(0);
}
CASE(registered_read_early) {
    Array<int> v(64, 1);
    std::vector<int> host(64);
    cudaHostRegister(host.data(), 256, 0);
    cudaMemcpyAsync(host.data(), v.p, 256, cudaMemcpyDeviceToHost);
    const bool good = host[0] == 1;  // <- error missing-sync
    cudaHostUnregister(host.data());
    return good;
}
CASE(wrong_stream_waited) {
    Streams s;
    Array<int> v(64, 1);
    cudaMemcpyAsync(s.pinned, v.p, 256, cudaMemcpyDeviceToHost, s.a);
    cudaStreamSynchronize(s.b);
    return s.pinned[0] == 1;  // <- error missing-sync
}
CASE(two_kernels) {
    Streams s;
    Array<int> v(64);
    plus_one<<<1, 64, 0, s.a>>>(v.p, 64);
    plus_one<<<1, 64, 0, s.b>>>(v.p, 64);  // <- error missing-sync
    return v.all(2);
}
CASE(consumer_waited_alone) {
    Streams s;
    int* v;
    cudaMalloc(&v, 256);
    cudaMemcpyAsync(v, s.pinned, 256, cudaMemcpyHostToDevice, s.a);
    plus_one<<<1, 64, 0, s.b>>>(v, 64);  // <- error missing-sync
    cudaStreamSynchronize(s.b);
    return cudaFree(v) == 0;
}
CASE(non_blocking_stream) {
    Streams s(cudaStreamNonBlocking);
    Array<int> v(64);
    cudaDeviceSynchronize();
    plus_one<<<1, 64, 0, s.a>>>(v.p, 64);
    return cudaMemcpy(s.pinned, v.p, 256, cudaMemcpyDeviceToHost) == 0;  // <- error missing-sync
}
CASE(event_recorded_too_early) {
    Streams s;
    Array<int> v(64);
    cudaEvent_t done;
    cudaEventCreate(&done);
    cudaEventRecord(done, s.a);
    plus_one<<<1, 64, 0, s.a>>>(v.p, 64);
    cudaStreamWaitEvent(s.b, done);
    plus_one<<<1, 64, 0, s.b>>>(v.p + 63, 1);  // <- error missing-sync element 63
    return v.all(1);
}

CASE(square_block_too_large) {
    plus_one<<<1, dim3(64, 64)>>>(nullptr, 0);  // <- error bad-launch 64 x 64
    return true;
}
CASE(negative_blocks) {
    plus_one<<<-1, 1>>>(nullptr, 0);  // <- error bad-launch
    return true;
}
__global__ void only_called_k() {}  // <- error bad-launch
CASE(called_not_launched) {
    void (*volatile call)() = only_called_k;
    call();
    return true;
}

CASE(stop_never_recorded) {
    cudaEvent_t start, stop;
    float ms;
    cudaEventCreate(&start), cudaEventCreate(&stop);
    cudaEventRecord(start);
    cudaEventSynchronize(stop);
    return cudaEventElapsedTime(&ms, start, stop) == 0;  // <- error bad-event never recorded
}
CASE(untimed_event) {
    cudaEvent_t event;
    float ms;
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaEventRecord(event);
    cudaEventSynchronize(event);
    return cudaEventElapsedTime(&ms, event, event) == 0;  // <- error bad-event cudaEventDisableTiming
}
CASE(event_not_created) {
    cudaEvent_t event = nullptr;
    return cudaEventRecord(event) == 0;  // <- error bad-argument cudaEventCreate
}
CASE(second_device) {
    return cudaSetDevice(1) == 0;  // <- error bad-argument
}
CASE(destroyed_stream) {
    Streams s;
    cudaStreamDestroy(s.a);
    plus_one<<<1, 1, 0, s.a>>>(s.pinned, 1);  // <- error bad-argument stream that does not exist
    return true;
}

__global__ void fill(float* v) { v[INDEX] = 1; }
CASE(fresh_output_rounded_down) {
    float host[1000], *v;
    cudaMalloc((void**)&v, sizeof host);
    fill<<<1000 / 128, 128>>>(v);  // <- warning partial-write the last 104
    cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost);
    return cudaFree(v) == 0;
}
CASE(managed_rounded_down) {
    float* v;
    cudaMallocManaged(&v, 400);
    fill<<<100 / 32, 32>>>(v);  // <- warning partial-write
    cudaDeviceSynchronize();
    const bool good = v[0] == 1 && v[99] == 1;
    cudaFree(v);
    return good;
}
__global__ void fill_quads(float4* v, int quads) { if (INDEX < quads) v[INDEX] = make_float4(1, 1, 1, 1); }
CASE(vector_tail_forgotten) {
    Array<float> v(1002);
    fill_quads<<<1, 256>>>((float4*)v.p, 1002 / 4);  // <- warning partial-write the last 2
    return v.all(1);
}
CASE(input_copied_back) {
    Array<float> in(32), out(32);
    fill<<<1, 32>>>(out.p);  // <- warning unused-result
    return in.all(0);
}
__global__ void hello() { printf("hello\n"); }
CASE(printed_without_wait) {
    hello<<<1, 1>>>();  // <- warning unused-result what it printed is lost
    return true;
}

CASE(clock_without_wait) {
    Array<int> v(4);
    const clock_t start = clock();
    plus_one<<<1, 4>>>(v.p, 4);
    const clock_t stop = clock();  // <- warning unsynchronized-timer
    return v.all(1) && clock() >= stop && stop >= start;
}
CASE(gettimeofday_without_wait) {
    Array<int> v(4);
    timeval start, stop;
    gettimeofday(&start, nullptr);
    plus_one<<<1, 4>>>(v.p, 4);
    cudaGetLastError();
    gettimeofday(&stop, nullptr);  // <- warning unsynchronized-timer
    cudaDeviceSynchronize();
    return v.all(1);
}
CASE(then_times_the_cpu) {
    Array<int> v(4);
    const double start = omp_get_wtime();
    plus_one<<<1, 4>>>(v.p, 4);
    const double stop = omp_get_wtime();  // <- warning unsynchronized-timer
    cudaDeviceSynchronize();
    const double cpu_start = omp_get_wtime();
    const double cpu_stop = omp_get_wtime();
    return v.all(1) && stop - start + cpu_stop - cpu_start >= 0;
}

__global__ void zero_stride_k(int* v, int stride) {
    for (int i = 0; i < 4; i += stride) v[i] = 1;  // <- error endless-kernel `zero_stride_k`
}
CASE(zero_stride) { Array<int> v(4); zero_stride_k<<<1, 1>>>(v.p, 0); return v.all(1); }

__global__ void empty_loop_k() {
    while (true) {}  // <- error endless-kernel
}
CASE(empty_loop) { empty_loop_k<<<1, 1>>>(); return true; }

__global__ void barrier_loop_k() {
    while (true) __syncthreads();  // <- error endless-kernel
}
CASE(barrier_loop) { barrier_loop_k<<<1, 64>>>(); return cudaDeviceSynchronize() == 0; }

__global__ void printing_loop_k() {
    while (true) printf("%d\n", 1);  // <- error endless-kernel
}
CASE(printing_loop) { printing_loop_k<<<1, 1>>>(); return cudaDeviceSynchronize() == 0; }

__global__ void failed_assertion_k(int n) {
    assert(n > 0);  // <- error crash n > 0
}
CASE(failed_assertion) { failed_assertion_k<<<1, 1>>>(0); return cudaDeviceSynchronize() == 0; }

__device__ int deeper(int n) { volatile int pad[64] = {n}; return deeper(n + 1) + pad[0]; }  // <- error crash stack
__global__ void endless_recursion_k(int* v) { *v = deeper(0); }
CASE(endless_recursion) { Array<int> v(1); endless_recursion_k<<<1, 1>>>(v.p); return v.all(0); }

CASE(host_null_pointer) {
    int* volatile nothing = nullptr;
    return *nothing == 0;  // <- error crash
}
