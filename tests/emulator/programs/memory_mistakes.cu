#include <algorithm>
#include <cstring>

#include "cases.h"

__global__ void guard_off_by_one_k(int* v, int n) {
    if (INDEX <= n) v[INDEX] = 1;  // <- error out-of-bounds wrote element 100 of an array of 100 ints
}
CASE(guard_off_by_one) { Array<int> v(100); guard_off_by_one_k<<<1, 128>>>(v.p, 100); return v.all(1); }

__global__ void before_start_k(const int* in, int* out) {
    out[threadIdx.x] = in[(int)threadIdx.x - 1];  // <- error out-of-bounds read element -1 of
}
CASE(before_start) { Array<int> a(8), b(8); before_start_k<<<1, 8>>>(a.p, b.p); return b.all(0); }

__global__ void unsigned_wraps_k(const double* in, double* out) {
    out[threadIdx.x] = in[threadIdx.x - 1];  // <- error out-of-bounds went below 0
}
CASE(unsigned_wraps) { Array<double> a(8), b(8); unsigned_wraps_k<<<1, 8>>>(a.p, b.p); return b.all(0); }

__global__ void one_byte_k(char* v) {
    v[threadIdx.x] = 1;  // <- error out-of-bounds element 13 of an array of 13 chars
}
CASE(one_byte) { Array<char> v(13); one_byte_k<<<1, 14>>>(v.p); return v.all(1); }

__global__ void far_away_k(int* v) {
    v[100000000] = 1;  // <- error out-of-bounds element 100000000 of an array of 4 ints
}
CASE(far_away) { Array<int> v(4), w(1 << 20); far_away_k<<<1, 1>>>(v.p); return v.all(0); }

__global__ void size_in_elements_k(float* v, int n) {
    if (INDEX < n) v[INDEX] = 1;  // <- error out-of-bounds multiply by sizeof
}
CASE(size_in_elements) { float* v; cudaMalloc(&v, 1000); size_in_elements_k<<<4, 256>>>(v, 1000); return cudaFree(v) == 0; }

__global__ void few_elements_k(float* v) {
    v[threadIdx.x] = 1;  // <- error out-of-bounds has 12 bytes
}
CASE(few_elements) { float* v; cudaMalloc(&v, 12); few_elements_k<<<1, 12>>>(v); return cudaFree(v) == 0; }

__global__ void grid_2d_k(int* v, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width) v[y * width + x] = 1;  // <- error out-of-bounds thread (0, 4) of block (0, 1)
}
CASE(grid_2d) { Array<int> v(400); grid_2d_k<<<dim3(2, 2), dim3(16, 16)>>>(v.p, 20); return v.all(1); }

__global__ void vector_tail_k(float* v) {
    reinterpret_cast<float4*>(v)[threadIdx.x] = make_float4(1, 1, 1, 1);  // <- error out-of-bounds element 10 of
}
CASE(vector_tail) { Array<float> v(10); vector_tail_k<<<1, 3>>>(v.p); return v.all(1); }

__global__ void shared_too_small_k(int* v) {
    __shared__ int tile[32];
    tile[threadIdx.x] = 1;  // <- error out-of-bounds a __shared__ array of 32 ints
    v[threadIdx.x] = 1;
}
CASE(shared_too_small) { Array<int> v(64); shared_too_small_k<<<1, 64>>>(v.p); return v.all(1); }

__global__ void no_shared_size_k(int* v) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = 1;  // <- error out-of-bounds third value
    v[threadIdx.x] = 1;
}
CASE(no_shared_size) { Array<int> v(64); no_shared_size_k<<<1, 64>>>(v.p); return v.all(1); }

__constant__ int weights[3] = {1, 2, 3};
__global__ void past_constant_k(int* v) {
    v[threadIdx.x] = weights[threadIdx.x];  // <- error out-of-bounds element 3 of an array of 3 ints
}
CASE(past_constant) { Array<int> v(4); past_constant_k<<<1, 4>>>(v.p); return v.all(1); }

__device__ int element(const int* v, int i) {
    return v[i];  // <- error out-of-bounds
}
__global__ void in_helper_k(int* v) { v[0] = element(v, 4); }
CASE(in_helper) { Array<int> v(4); in_helper_k<<<1, 1>>>(v.p); return v.all(0); }

__global__ void atomic_past_end_k(int* bins) {
    atomicAdd(&bins[threadIdx.x], 1);  // <- error out-of-bounds
}
CASE(atomic_past_end) { Array<int> v(4); atomic_past_end_k<<<1, 5>>>(v.p); return v.all(1); }

__global__ void odd_double_k(char* bytes) {
    *reinterpret_cast<double*>(bytes + 4) = 1;  // <- error misaligned multiple of 8
}
CASE(odd_double) { Array<char> v(16); odd_double_k<<<1, 1>>>(v.p); return v.all(0); }

__global__ void odd_float2_k(float* v) {
    float2 pair = *reinterpret_cast<float2*>(v + 1);  // <- error misaligned float2
    v[0] = pair.x + pair.y;
}
CASE(odd_float2) { Array<float> v(4); odd_float2_k<<<1, 1>>>(v.p); return v.all(0); }

__global__ void odd_fixed_address_k(float* v) {
    __shared__ __align__(8) float row[4];
    reinterpret_cast<float2*>(&row[1])->x = 0;  // <- error misaligned float2
    v[0] = row[1];
}
CASE(odd_fixed_address) { Array<float> v(1); odd_fixed_address_k<<<1, 1>>>(v.p); return v.all(0); }

__global__ void stack_variable_k(int* sum) {
    *sum = 2;  // <- error host-pointer-in-kernel through `sum`
}
CASE(stack_variable) { int sum = 0; stack_variable_k<<<1, 1>>>(&sum); cudaDeviceSynchronize(); return sum == 2; }

__global__ void by_reference_k(int* v, const int& n) {  // <- error host-pointer-in-kernel is a reference
    v[0] = n;
}
CASE(by_reference) { Array<int> v(1); int n = 3; by_reference_k<<<1, 1>>>(v.p, n); return v.all(3); }

int host_global[4];
__global__ void global_array_k(int* v) {
    v[1] = 2;  // <- error host-pointer-in-kernel
}
CASE(global_array) { global_array_k<<<1, 1>>>(host_global); return cudaDeviceSynchronize() == 0; }

const int host_table[4] = {1, 2, 3, 4};
__global__ void constant_table_k(const int* table, int* v) {
    v[threadIdx.x] = table[threadIdx.x];  // <- error host-pointer-in-kernel
}
CASE(constant_table) { Array<int> v(4); constant_table_k<<<1, 4>>>(host_table, v.p); return v.all(1); }

struct Matrix { int* cells; };
__global__ void shallow_copy_k(Matrix* m) {
    m->cells[0] = 1;  // <- error host-pointer-in-kernel
}
CASE(shallow_copy) {
    std::vector<int> cells(4);
    Array<Matrix> m(1, {cells.data()});
    shallow_copy_k<<<1, 1>>>(m.p);
    return cudaDeviceSynchronize() == 0;
}

__device__ int device_table[4];
CASE(variable_as_argument) {
    plus_one<<<1, 4>>>(device_table, 4);  // <- error host-pointer-in-kernel cudaGetSymbolAddress
    return cudaDeviceSynchronize() == 0;
}

CASE(host_reads_device) {
    Array<int> v(4);
    return v.p[2] == 0;  // <- error device-pointer-on-host read element 2
}
CASE(host_memcpy) {
    Array<int> v(4);
    int host[4];
    std::memcpy(host, v.p, sizeof host);  // <- error device-pointer-on-host
    return host[0] == 0;
}
CASE(host_algorithm) {
    Array<int> v(4);
    std::fill(v.p, v.p + 4, 1);  // <- error device-pointer-on-host
    return true;
}
CASE(host_library_call) {
    Array<char> v(4);
    std::snprintf(v.p, 4, "%d", 12);  // <- error device-pointer-on-host
    return true;
}
CASE(host_reads_variable) {
    return device_table[0] == 0;  // <- error device-pointer-on-host cudaMemcpyFromSymbol
}
CASE(malloc_into_device) {
    Array<int*> rows(2);
    return cudaMalloc(&rows.p[0], 16) == 0;  // <- error device-pointer-on-host
}

__global__ void half_uploaded_k(const int* in, int* out) {
    out[INDEX] = in[INDEX];  // <- error uninitialized-read element 16 of
}
CASE(half_uploaded) {
    int host[64] = {}, *in;
    Array<int> out(64);
    cudaMalloc(&in, sizeof host);
    cudaMemcpy(in, host, 64, cudaMemcpyHostToDevice);
    half_uploaded_k<<<1, 64>>>(in, out.p);
    return out.all(0);
}

__global__ void counter_not_cleared_k(int* total) {
    atomicAdd(total, 1);  // <- error uninitialized-read
}
CASE(counter_not_cleared) { int* t; cudaMalloc(&t, 4); counter_not_cleared_k<<<2, 8>>>(t); return cudaFree(t) == 0; }

__global__ void managed_not_filled_k(int* v) {
    v[threadIdx.x] += 1;  // <- error uninitialized-read
}
CASE(managed_not_filled) { int* v; cudaMallocManaged(&v, 16); managed_not_filled_k<<<1, 4>>>(v); return cudaFree(v) == 0; }

__global__ void shared_not_filled_k(int* v, int n) {
    __shared__ int tile[8];
    if (INDEX < n) tile[threadIdx.x] = v[INDEX];
    __syncthreads();
    if (threadIdx.x == 0) v[INDEX] = tile[0] + tile[7];  // <- error uninitialized-read of block 1
}
CASE(shared_not_filled) { Array<int> v(12); shared_not_filled_k<<<2, 8>>>(v.p, 12); return v.all(0); }

__global__ void copied_garbage_k(int* v) {
    v[0] += 1;  // <- error uninitialized-read
}
CASE(copied_garbage) {
    int *a, *b;
    cudaMalloc(&a, 16), cudaMalloc(&b, 16);
    cudaMemcpy(b, a, 16, cudaMemcpyDeviceToDevice);
    copied_garbage_k<<<1, 1>>>(b);
    return cudaDeviceSynchronize() == 0;
}

CASE(never_launched) {
    int host[64], *out;
    cudaMalloc(&out, sizeof host);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);  // <- warning uninitialized-read
    return cudaFree(out) == 0;
}

CASE(copy_from_freed) {
    int host[4], *v;
    cudaMalloc(&v, sizeof host);
    cudaFree(v);
    return cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost) == 0;  // <- error use-after-free
}
CASE(host_reads_freed_pinned) {
    int* v;
    cudaMallocHost(&v, 16);
    cudaFreeHost(v);
    return v[0] == 0;  // <- error use-after-free
}
__global__ void freed_then_reallocated_k(int* v) {
    v[0] = 1;  // <- error use-after-free
}
CASE(freed_then_reallocated) {
    int* old = Array<int>(4).p;
    Array<int> fresh(4);
    freed_then_reallocated_k<<<1, 1>>>(old);
    return fresh.all(0);
}

CASE(freed_twice) {
    int* v;
    cudaMalloc(&v, 16);
    cudaFree(v);
    return cudaFree(v) == 0;  // <- error bad-free already freed
}
CASE(delete_device) {
    int* v;
    cudaMalloc(&v, 16);
    delete[] v;  // <- error bad-free
    return true;
}
CASE(cuda_free_host_array) {
    return cudaFree(malloc(16)) == 0;  // <- error bad-free
}
CASE(cuda_free_pinned) {
    int* v;
    cudaMallocHost(&v, 16);
    return cudaFree(v) == 0;  // <- error bad-free cudaFreeHost
}

CASE(copy_too_long) {
    Array<int> v(4);
    std::vector<int> host(8);
    return cudaMemcpy(v.p, host.data(), 32, cudaMemcpyHostToDevice) == 0;  // <- error bad-copy both take bytes
}
CASE(host_heap_too_short) {
    Array<int> v(100);
    void* host = malloc(100);
    return cudaMemcpy(host, v.p, 400, cudaMemcpyDeviceToHost) == 0;  // <- error bad-copy 100 bytes of host memory
}
CASE(address_of_pointer) {
    Array<int> v(100);
    int* host = new int[100];
    return cudaMemcpy(&host, v.p, 400, cudaMemcpyDeviceToHost) == 0;  // <- error bad-copy 8 bytes of host memory
}
CASE(swapped_with_pinned) {
    Array<int> v(4);
    int* pinned;
    cudaMallocHost(&pinned, 16);
    return cudaMemcpy(v.p, pinned, 16, cudaMemcpyDeviceToHost) == 0;  // <- error bad-copy destination is device memory
}
CASE(memset_host) {
    int host[4];
    return cudaMemset(host, 0, 16) == 0;  // <- error bad-copy
}
CASE(memset_double) {
    Array<double> v(4);
    cudaMemsetAsync(v.p, 0.5, 32);  // <- warning memset-float 0.5
    return true;
}
CASE(pinned_leak) {
    int* v;
    return cudaMallocHost(&v, 16) == 0;  // <- warning leak cudaFreeHost
}

__global__ void managed_half_filled_k(float* v) {
    v[threadIdx.x] *= 2;  // <- error uninitialized-read element 64 of
}
CASE(managed_half_filled) {
    float* v;
    cudaMallocManaged(&v, 256 * sizeof(float));
    std::fill_n(v, 64, 0.f);
    managed_half_filled_k<<<1, 256>>>(v);
    return cudaFree(v) == 0;
}
CASE(host_overruns_pinned) {
    volatile int* v;
    cudaMallocHost(&v, 40);
    for (int i = 0; i <= 10; ++i) v[i] = i;  // <- error out-of-bounds the host wrote element 10 of
    return true;
}

struct Animal { __host__ __device__ virtual int legs() const { return 4; } };
__global__ void host_made_object_k(const Animal* animal, int* v) {
    *v = animal->legs();  // <- error host-pointer-in-kernel
}
CASE(host_made_object) { Array<Animal> a(1); Array<int> v(1); host_made_object_k<<<1, 1>>>(a.p, v.p); return v.all(4); }

__global__ void unknown_instruction_k(int* v) {
    asm("vabsdiff4.u32.u32.u32 %0, %0, %0, %0;" : "+r"(*v));  // <- error unsupported `vabsdiff4.u32.u32.u32`
}
CASE(unknown_instruction) { Array<int> v(1); unknown_instruction_k<<<1, 1>>>(v.p); return v.all(0); }

__global__ void damaged_ptx_k(int* v) {
    asm volatile("add.s32 %0, [ %0;" : "+r"(*v));  // <- error unsupported `]` is missing
}
CASE(damaged_ptx) { Array<int> v(1); damaged_ptx_k<<<1, 1>>>(v.p); return v.all(0); }
