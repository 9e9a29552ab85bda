// Right programs that need a real compiler, or threads that wait for each other. They also run on a GPU.
#include <climits>
#include <numeric>

#include "cases.h"

__global__ void register_with_one_percent_k(int* v) {
    int lane;
    asm("mov.u32 %0, %laneid;" : "=r"(lane));
    v[threadIdx.x] = lane == threadIdx.x % 32;
}
CASE(register_with_one_percent) { Array<int> v(64); register_with_one_percent_k<<<1, 64>>>(v.p); return v.all(1); }

CASE(has_gpu) { return cudaFree(nullptr) == cudaSuccess; }

#if __CUDA_ARCH__ >= 600
__device__ int only_for_the_device() { return 1; }
#endif
__global__ void by_architecture_k(int* v) {
#if __CUDA_ARCH__ >= 600
    v[INDEX] = only_for_the_device();
#endif
}
CASE(by_architecture) { Array<int> v(32); by_architecture_k<<<1, 32>>>(v.p); return v.all(1); }

__constant__ float scale(3.f);
static __constant__ int offset(4);
__global__ void affine_k(int* v) { v[INDEX] = scale + offset; }
CASE(variables_in_parentheses) { Array<int> v(4); affine_k<<<1, 4>>>(v.p); return v.all(7); }
CASE(static_variable_set_by_a_lambda) {
    Array<int> v(4);
    [&](int value) { cudaMemcpyToSymbol(offset, &value, sizeof value); affine_k << <1, 4>> > (v.p); }(10);
    return v.all(13);
}

static const bool launched_before_main = [] { Array<int> v(4); plus_one<<<1, 4>>>(v.p, 4); return v.all(1); }();
CASE(launch_before_main) { return launched_before_main; }

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void recursion_k(int* v) { v[INDEX] = fibonacci(threadIdx.x % 12); }
CASE(recursion) {
    Array<int> v(48);
    recursion_k<<<1, 48>>>(v.p);
    const std::vector<int> got = v.fetch();
    return got[11] == 89 && got[46] == 55 && std::accumulate(got.begin(), got.end(), 0) == 4 * 232;
}

struct Pair { long long big; char small; };
__device__ Pair halve(Pair p) { return {p.big / 2, char(p.small + 1)}; }
__device__ Pair negate(Pair p) { return {-p.big, char(p.small + 2)}; }
__device__ Pair (*operations[])(Pair) = {halve, negate};
__global__ void function_pointers_k(int* v) {
    const Pair p = operations[threadIdx.x % 2]({1LL << 40, 'a'});
    v[INDEX] = threadIdx.x % 2 == 0 ? p.big == 1LL << 39 && p.small == 'b' : p.big == -(1LL << 40) && p.small == 'c';
}
CASE(function_pointers) { Array<int> v(32); function_pointers_k<<<1, 32>>>(v.p); return v.all(1); }

struct Shape { __device__ virtual int sides() const = 0; __device__ virtual ~Shape() {} };
struct Triangle : Shape { __device__ int sides() const override { return 3; } };
struct Polygon : Shape { int n; __device__ Polygon(int n) : n(n) {} __device__ int sides() const override { return n; } };
__global__ void make_shapes_k(Shape** all) { all[INDEX] = INDEX % 2 ? (Shape*)new Triangle : new Polygon(INDEX); }
__global__ void use_shapes_k(Shape** all, int* v) { v[INDEX] = all[INDEX]->sides() - (INDEX % 2 ? 2 : INDEX - 1); delete all[INDEX]; }
CASE(virtual_calls) {
    Array<Shape*> all(40);
    Array<int> v(40);
    make_shapes_k<<<1, 40>>>(all.p);
    use_shapes_k<<<1, 40>>>(all.p, v.p);
    return v.all(1);
}

__device__ __noinline__ int block_sum(int x) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    atomicAdd(&total, x + __shfl_xor_sync(~0u, x, 1));
    __syncthreads();
    return total;
}
__global__ void barrier_in_a_call_k(int* v) { v[INDEX] = block_sum(1); }
CASE(barrier_in_a_call) { Array<int> v(128); barrier_in_a_call_k<<<2, 64>>>(v.p); return v.all(128); }

__global__ void flag_k(int* v) {
    __shared__ volatile int ready;
    __shared__ int message;
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    if (threadIdx.x == 63) {
        message = 7;
        __threadfence_block();
        ready = 1;
    }
    if (threadIdx.x >= 32) return;
    while (!ready) {}
    __threadfence_block();
    v[threadIdx.x] = message;
}
CASE(warp_waits_for_a_flag) { Array<int> v(32); flag_k<<<1, 64>>>(v.p); return v.all(7); }

__global__ void lock_k(int* lock, volatile int* total) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total = *total + 1;
    __threadfence();
    atomicExch(lock, 0);
}
CASE(lanes_share_a_lock) {
    int major = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
    if (major < 7) return true;  // Older cards hang here.
    Array<int> lock(1), total(1);
    lock_k<<<2, 64>>>(lock.p, total.p);
    return total.all(128);
}

__global__ void inline_ptx_k(int* v) {
    __shared__ int tile[32];
    unsigned lane, address = __cvta_generic_to_shared(tile), got;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm volatile("st.shared.u32 [%0], %1;" ::"r"(address + 4 * lane), "r"(lane) : "memory");
    __syncwarp();
    asm volatile("{ .reg .pred odd; .reg .u32 bit; and.b32 bit, %2, 1; setp.ne.u32 odd, bit, 0;\n"
                 "mov.u32 %0, 100; @odd ld.shared.u32 %0, [%1+4]; @!odd bra DONE; add.u32 %0, %0, 4; DONE: }"
                 : "=&r"(got) : "r"(address), "r"(lane) : "memory");
    v[INDEX] = got == (lane % 2 ? 5 : 100);
}
CASE(inline_ptx) { Array<int> v(32); inline_ptx_k<<<1, 32>>>(v.p); return v.all(1); }

__global__ void switch_k(int* v, int n) {
    int sum = 0;
    for (int i = 0; i < n; ++i) {
        switch ((threadIdx.x + i) % 8) {
            case 0: sum += 1; continue;
            case 1: sum += 20;
            case 2: sum += 300; break;
            case 3: sum ^= __float_as_int(0.f * i); break;
            case 4: for (int j = 0; j < i % 2; ++j) sum -= j; break;
            case 5: goto next;
            case 6: sum += 4000; break;
            default: sum += 50000;
        }
        sum += 600000;
    next:;
    }
    v[INDEX] = sum + __popc(__activemask());
}
CASE(lanes_meet_again) { Array<int> v(32); switch_k<<<1, 32>>>(v.p, 8); return v.all(3654621 + 32); }

__global__ void library_k(float* v, float x) {
    float sine, cosine, whole;
    int exponent;
    sincosf(x, &sine, &cosine);
    *v = sine * sine + cosine * cosine + modff(x, &whole) + frexpf(x, &exponent) + fmodf(x, 2) + powf(x, 2) + erff(x - x);
    *v += whole + exponent + roundf(x) + lroundf(x) + float(std::log(double(x)) - log(2.5)) + ldexpf(x, 1);
}
CASE(maths_library) { Array<float> v(1); library_k<<<1, 1>>>(v.p, 2.5f); return fabsf(v.fetch()[0] - 23.875f) < 1e-4f; }

// nvcc only warns of this, since no kernel calls it.
#pragma nv_diag_suppress 20013
__host__ __device__ int at_least_one(int x) { return std::max(x, 1); }
CASE(library_on_the_host_alone) { return at_least_one(0) == 1; }

CASE(launch_by_a_call) {
    Array<int> v(8);
    int n = 8;
    void* arguments[] = {&v.p, &n};
    return cudaLaunchKernel((const void*)plus_one, 1, 8, arguments, 0, 0) == cudaSuccess && v.all(1);
}

// Each of these addresses is known when compiling.
struct Tally {
    double sum;
    __device__ void start(double x) { sum = x; }
};
__device__ float4 quads[2][3];
__global__ void fixed_addresses_k(float* v) {
    __shared__ Tally tallies[2];
    tallies[1].start(2);
    quads[1][2].y = 3;
    *v = tallies[1].sum + quads[1][2].y;
}
CASE(fixed_addresses) { Array<float> v(1); fixed_addresses_k<<<1, 1>>>(v.p); return v.all(5); }
