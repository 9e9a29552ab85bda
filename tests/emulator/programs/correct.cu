// Correct programs that a careless check would take for mistakes. These also run on a GPU.
#include <algorithm>
#include <cassert>
#include <chrono>
#include <cstring>
#include <numeric>
#include <thread>

#include "cases.h"
#include "kernels.cuh"

using namespace std;

CASE(has_gpu) { return cudaFree(nullptr) == cudaSuccess; }

template <int Tile>
__global__ void multiply(const float* a, const float* b, float* c, int n) {
    __shared__ float left[Tile][Tile], right[Tile][Tile + 1];
    const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
    float sum = 0;
    for (int at = 0; at < n; at += Tile) {
        left[y][x] = row < n && at + x < n ? a[row * n + at + x] : 0;
        right[y][x] = column < n && at + y < n ? b[(at + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < Tile; ++k) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}
CASE(tiled_matrices) {
    Array<float> a(37 * 37, 1), b(37 * 37, 2), c(37 * 37);
    multiply<16><<<dim3(3, 3), dim3(16, 16)>>>(a.p, b.p, c.p, 37);
    multiply<8><<<dim3(5, 5), dim3(8, 8)>>>(a.p, c.p, b.p, 37);
    return b.all(74 * 37);
}

__global__ void number_3d(int* v) {
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const dim3 size = blockDim;
    const int i = ((block * size.z + threadIdx.z) * size.y + threadIdx.y) * size.x + threadIdx.x;
    v[i] = i;
}
CASE(three_dimensions) {
    Array<int> v(24 * 30);
    number_3d<<<dim3(2, 3, 4), dim3(5, 3, 2)>>>(v.p);
    vector<int> expected(v.n);
    iota(expected.begin(), expected.end(), 0);
    return v.fetch() == expected;
}

template <class T>
__global__ void scan(T* v) {
    extern __shared__ __align__(8) unsigned char raw[];
    T* tile = reinterpret_cast<T*>(raw);
    tile[threadIdx.x] = v[threadIdx.x];
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        const T before = threadIdx.x >= step ? tile[threadIdx.x - step] : 0;
        __syncthreads();
        tile[threadIdx.x] += before;
    }
    v[threadIdx.x] = tile[threadIdx.x];
}
CASE(dynamic_shared) {
    Array<short> small(9, 1);
    Array<double> large(1024, 1);
    scan<<<1, 9, 18>>>(small.p);
    scan<<<1, 1024, 8192>>>(large.p);
    return small.fetch()[8] == 9 && large.fetch()[1023] == 1024;
}

__global__ void histogram(const unsigned char* in, unsigned* bins, int n) {
    static __shared__ unsigned local[4];
    if (threadIdx.x < 4) local[threadIdx.x] = 0;
    __syncthreads();
    if (INDEX < n) atomicAdd(&local[(in[INDEX] + INDEX) % 4], 1);
    __syncthreads();
    if (threadIdx.x < 4) atomicAdd(bins + threadIdx.x, local[threadIdx.x]);
}
CASE(atomics_in_two_streams) {
    Array<unsigned char> in(1000);
    Array<unsigned> bins(4);
    cudaStream_t streams[2];
    for (int i = 0; i < 2; ++i) {
        cudaStreamCreate(&streams[i]);
        histogram<<<4, 128, 0, streams[i]>>>(in.p + 500 * i, bins.p, 500);
    }
    return bins.all(250);
}

__global__ void peek_then_swap(float* total, int* largest) {
    int seen = *(int*)total, assumed;
    do {
        assumed = seen;
        seen = atomicCAS((int*)total, assumed, __float_as_int(__int_as_float(assumed) + 1));
    } while (seen != assumed);
    if ((int)INDEX > *largest) atomicMax(largest, INDEX);
}
CASE(compare_and_swap) {
    Array<float> total(1);
    Array<int> largest(1);
    peek_then_swap<<<4, 32>>>(total.p, largest.p);
    return total.all(128) && largest.all(127);
}

__device__ int mutex_word = 0;
__global__ void locked_add(volatile int* total) {
    if (threadIdx.x != 0) return;
    while (atomicCAS(&mutex_word, 0, 1) != 0) {}
    __threadfence();
    *total = *total + 1;
    __threadfence();
    atomicExch(&mutex_word, 0);
}
CASE(spin_lock) { Array<int> total(1); locked_add<<<10, 4>>>(total.p); return total.all(10); }

__device__ unsigned blocks_done;
__global__ void last_block_sums(volatile int* partial, int* total) {
    __shared__ bool last;
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = 2;
        __threadfence();
        last = atomicInc(&blocks_done, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (last) atomicAdd(total, partial[threadIdx.x]);
}
CASE(last_block) { Array<int> partial(8), total(1); last_block_sums<<<8, 8>>>(partial.p, total.p); return total.all(16); }

__global__ void leave_early(int* v, int n) {
    if (INDEX >= n) return;
    __syncthreads();
    v[INDEX] = 1;
}
__global__ void vote(int* v) { v[INDEX] = __syncthreads_count(threadIdx.x < 5) + __syncthreads_and(1) + __syncthreads_or(0); }
CASE(barriers) {
    Array<int> v(50), votes(64);
    leave_early<<<2, 32>>>(v.p, 50);
    vote<<<2, 32>>>(votes.p);
    return v.all(1) && votes.all(6);
}

struct Particle { char tag; double mass; short age; };
__global__ void make_particles(Particle* p) { p[INDEX].tag = 'p', p[INDEX].mass = 2, p[INDEX].age = 3; }
__global__ void move_particles(const Particle* from, Particle* to) { to[INDEX] = from[INDEX]; }
CASE(struct_padding) {
    Particle host[8], *first, *second;
    cudaMalloc((void**)&first, sizeof host), cudaMalloc(&second, sizeof host);
    make_particles<<<1, 8>>>(first);
    move_particles<<<1, 8>>>(first, second);
    cudaMemcpy(host, first, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(first), cudaFree(second);
    return host[7].age == 3;
}

__global__ void shout(char* text) { text[threadIdx.x] -= 32; }
CASE(neighbouring_bytes) { Array<char> text(7, 'a'); shout<<<1, 7>>>(text.p); return text.all('A'); }

__global__ void smooth(const int* in, int* out, int n) {
    const int i = INDEX;
    if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];
}
CASE(stencil_keeps_its_edges) {
    Array<int> in(256, 1), out(256, 2);
    smooth<<<2, 128>>>(in.p, out.p, 256);
    return out.all(2);
}
CASE(tail_in_its_own_launch) {
    Array<int> v(100), w(100);
    plus_one<<<3, 32>>>(v.p, 96);
    plus_one<<<1, 4>>>(v.p + 96, 4);
    plus_one<<<1, 4>>>(w.p + 96, 4);
    plus_one<<<3, 32>>>(w.p, 96);
    return v.all(1) && w.all(1);
}
CASE(part_of_an_array_on_purpose) { Array<int> v(100); plus_one<<<1, 128>>>(v.p, 90); return v.fetch()[90] == 0; }

__global__ void fold(int* v) { v[threadIdx.x] += v[threadIdx.x + blockDim.x]; }
CASE(reduction_by_launches) {
    Array<int> v(64, 1);
    for (int half = 32; half > 0; half /= 2) fold<<<1, half>>>(v.p);
    return v.fetch()[0] == 64;
}

__global__ void every_other(int* v, int first) { v[2 * threadIdx.x + first] = 1; }
CASE(streams_interleave) {
    Array<int> v(512);
    cudaStream_t a, b;
    cudaStreamCreate(&a), cudaStreamCreate(&b);
    every_other<<<1, 256, 0, a>>>(v.p, 0);
    every_other<<<1, 256, 0, b>>>(v.p, 1);
    return v.all(1);
}
CASE(events_chain_streams) {
    Array<int> v(64);
    cudaDeviceSynchronize();
    cudaEvent_t done;
    cudaEventCreate(&done);
    for (int i = 0; i < 50; ++i) {
        cudaStream_t stream;
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        cudaStreamWaitEvent(stream, done, 0);
        plus_one<<<1, 64, 0, stream>>>(v.p, 64);
        cudaEventRecord(done, stream);
        cudaStreamDestroy(stream);
    }
    while (cudaEventQuery(done) == cudaErrorNotReady) {}
    return v.all(50);
}
CASE(host_fills_the_other_half) {
    Array<int> v(128);
    int* pinned;
    cudaMallocHost(&pinned, 512);
    for (int half = 0; half < 2; ++half) {
        fill_n(pinned + 64 * half, 64, 5);
        cudaMemcpyAsync(v.p + 64 * half, pinned + 64 * half, 256, cudaMemcpyHostToDevice);
    }
    const bool reads_are_free = pinned[0] == 5;
    cudaFreeHost(pinned);
    return reads_are_free && v.all(5);
}
CASE(host_function) {
    int* pinned;
    cudaMallocHost(&pinned, 4);
    *pinned = 0;
    plus_one<<<1, 1>>>(pinned, 1);
    cudaLaunchHostFunc(0, [](void* p) { *(int*)p *= 10; }, pinned);
    cudaDeviceSynchronize();
    return *pinned == 10 && cudaFreeHost(pinned) == cudaSuccess;
}
CASE(host_threads) {
    bool good[4];
    vector<thread> threads;
    for (bool& mine : good) {
        threads.emplace_back([&mine] {
            Array<float> a(256, 1), c(256);
            for (int i = 0; i < 10; ++i) multiply<8><<<dim3(2, 2), dim3(8, 8), 0, cudaStreamPerThread>>>(a.p, a.p, c.p, 16);
            mine = c.all(16);
        });
    }
    for (thread& t : threads) t.join();
    return count(good, good + 4, true) == 4;
}
CASE(host_threads_in_turn) {
    const auto work = [] {
        Array<float> a(256, 1), c(256);
        multiply<8><<<dim3(2, 2), dim3(8, 8)>>>(a.p, a.p, c.p, 16);
        return c.all(16);
    };
    bool good = work();
    thread([&] { good &= work(); }).join();
    return good && work();
}
CASE(stream_ordered_allocation) {
    int *v, host = 0;
    cudaMallocAsync(&v, 4, 0);
    cudaMemsetAsync(v, 0, 4);
    plus_one<<<1, 1>>>(v, 1);
    cudaMemcpyAsync(&host, v, 4, cudaMemcpyDeviceToHost);
    cudaFreeAsync(v, 0);
    return cudaDeviceSynchronize() == cudaSuccess && host == 1;
}

CASE(timers_that_wait) {
    Array<int> v(4);
    const auto now = chrono::high_resolution_clock::now;
    const auto start = now();
    plus_one<<<1, 4>>>(v.p, 4);
    const bool copied = v.all(1);
    const auto middle = now();
    plus_one<<<1, 4>>>(v.p, 4);
    const auto launched = now();
    cudaDeviceSynchronize();
    return now() >= launched && middle >= start && copied;
}

__constant__ float coefficients[2];
__device__ float offset = 0.5f, unused_table[3][2];
__constant__ const int steps[2] = {1, 2};
__device__ float twice(float x) { return 2 * x; }
__device__ float (*operation)(float) = twice;
__global__ void polynomial(float* v) {
    static const int signs[2] = {1, -1};
    static int calls;
    atomicAdd(&calls, 1);
    v[INDEX] = operation(coefficients[0] + coefficients[1] * v[INDEX] + offset) * signs[steps[INDEX % 1] - 1];
}
CASE(symbols) {
    const float host[2] = {1, 2};
    Array<float> v(8, 3);
    cudaMemcpyToSymbol(coefficients, host, sizeof coefficients);
    polynomial<<<1, 8>>>(v.p);
    float back = 0, *address;
    cudaGetSymbolAddress((void**)&address, offset);
    cudaMemcpy(&back, address, 4, cudaMemcpyDeviceToHost);
    return v.all(15) && back == 0.5f;
}

__global__ void rows(char* base, size_t pitch) { ((float*)(base + blockIdx.x * pitch))[threadIdx.x] += 1; }
CASE(pitched) {
    float host[3][5] = {};
    char* device;
    size_t pitch;
    cudaMallocPitch(&device, &pitch, 20, 3);
    cudaMemcpy2D(device, pitch, host, 20, 20, 3, cudaMemcpyHostToDevice);
    rows<<<3, 5>>>(device, pitch);
    cudaMemcpy2D(host, 20, device, pitch, 20, 3, cudaMemcpyDeviceToHost);
    return cudaFree(device) == cudaSuccess && host[2][4] == 1;
}

struct Shape { __device__ virtual int sides() const { return 0; } };
struct Square : Shape { __device__ int sides() const override { return 4; } };
__global__ void locals_and_heap(int* v, int n) {
    int local[16] = {};
    int* heap = new int[4];
    memset(heap, 0, 16);
    memcpy(local + 4, heap, 16);
    const Square square;
    const Shape& shape = square;
    n += shape.sides();  // Each thread has its own copy of a parameter.
    v[INDEX] = local[INDEX % 16] + n + "abc"[INDEX % 1] - 'a' + sizeof(__func__) * 0;
    delete[] heap;
}
CASE(private_memory) { Array<int> v(32); locals_and_heap<<<2, 16>>>(v.p, 1); return v.all(5); }

__global__ void maths(float* v) {
    v[0] = min(1, 2u) + max(1.0f, 2.0) + rsqrtf(0.25f) + __expf(0) + fminf(1, 2) + abs(-1.5f) + __popc(7) + sqrt(4.0f) + __ldg(v + 1) + __saturatef(3);
}
CASE(device_maths) { Array<float> v(2); maths<<<1, 1>>>(v.p); return fabs(v.fetch()[0] - 14.5f) < 1e-4f && min(3, 4) == 3; }

#define LAUNCH(kernel, ...) kernel<<<1, 4>>>(__VA_ARGS__)
void __global__ declared_first(int[], int = 1);
__global__ void overloaded(int* v) { v[INDEX] += 1; }
__global__ void overloaded(float*, int* v) { v[INDEX] += 1; }
struct Pair { int a, b; };
static __global__ __launch_bounds__(32, 2) void braces(int* __restrict__ const v, Pair pair, const int* none) { v[INDEX] += pair.b + (none ? 9 : 0); }
template <class T, class... More>
__global__ void variadic(T* v, More... more) { v[INDEX] += (more + ...); }
template <class F>
__global__ void apply_to(int* v, F f) { v[INDEX] = f(v[INDEX]); }
struct Increment { __host__ __device__ int operator()(int x) const { return x + 1; } };
template <int N>
constexpr int constant = N;
CASE(launch_syntax) {
    Array<int> v(4);
    void (*table[])(int*, int) = {plus_one};
    LAUNCH(plus_one, v.p, 4);
    declared_first<<<1, 4>>>(v.p);
    if (v.n > 1) overloaded<<<1, 16 >> 2>>>(v.p); else overloaded<<<0, 0>>>(v.p);
    for (int i = 0; i < 1; ++i) overloaded<<<v.n > 2 ? 1 : 2, 1 << 2>>>(NULL, v.p);
    braces<<<{1, 1}, 4>>>(v.p, {0, 1}, NULL);
    variadic<int, int, int><<<1, (constant<4>)>>>(v.p, 2, -1);
    apply_to<<<1, 4>>>(v.p, Increment());
    table[0]<<<1, 4>>>(v.p, 4);
    if (v.n > 1) (*table[0])<<<1, 4>>>(v.p, 4);
    library::add_constant<int, 1>
        <<<1,
           4>>>
        (v.p);
    library::launch_it(v.p);
    return v.all(11);
}
void __global__ declared_first(int v[], int amount) { v[INDEX] += amount; }

struct Owner {
    int* p;
    __host__ __device__ ~Owner() {}
};
__global__ void by_value(Owner owner) { owner.p[INDEX] = 1; }
CASE(argument_with_destructor) { Array<int> v(4); by_value<<<1, 4>>>(Owner{v.p}); return v.all(1); }

__global__ void all_are(const int* v, int value) { assert(v[INDEX] == value); }
CASE(checked_on_the_device) {
    Array<int> v(4);
    plus_one<<<1, 4>>>(v.p, 4);
    all_are<<<1, 4>>>(v.p, 1);
    return cudaDeviceSynchronize() == cudaSuccess;
}
CASE(reset_frees_everything) {
    int* v;
    cudaMalloc(&v, 16);
    cudaMemset(v, 0.0f, 16);
    return cudaDeviceReset() == cudaSuccess;
}
CASE(freed_by_a_static) { static Array<int> v(4); plus_one<<<1, 4>>>(v.p, 4); return v.all(1); }
CASE(many_allocations) {
    for (int i = 0; i < 2000; ++i) {
        Array<int> v(1 + i % 7);
        plus_one<<<1, 8>>>(v.p, v.n);
        if (!v.all(1)) return false;
    }
    return true;
}
