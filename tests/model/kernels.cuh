// Kernels of many kinds, by which the timing model and the counts are judged.
#pragma once

#include <cuda_runtime.h>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

template <class T>
__global__ void strided(const T* in, T* out, unsigned in_step, unsigned out_step) {
    out[size_t{INDEX} * out_step] = in[size_t{INDEX} * in_step];
}

template <class T>
__global__ void axpy(const T* x, T* y, unsigned n) {
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) y[i] = 3 * x[i] + y[i];
}

__global__ void add4(const float4* a, const float4* b, float4* c) {
    const unsigned i = INDEX;
    c[i] = make_float4(a[i].x + b[i].x, a[i].y + b[i].y, a[i].z + b[i].z, a[i].w + b[i].w);
}

__global__ void add1(const float* a, const float* b, float* c) { c[INDEX] = a[INDEX] + b[INDEX]; }

__global__ void fill(float* out) { out[INDEX] = 0; }

__global__ void own_run(const float* in, float* out, unsigned length) {
    for (unsigned k = 0; k < length; k++) out[INDEX * length + k] = 2 * in[INDEX * length + k];
}

struct Particle {
    float x, y, z, dx, dy, dz;
};
__global__ void move_particles(Particle* all) {
    Particle& one = all[INDEX];
    one.x += one.dx;
    one.y += one.dy;
    one.z += one.dz;
}

__global__ void lengths(const float3* in, float* out) {
    const float3 v = in[INDEX];
    out[INDEX] = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
}

__global__ void grey(const unsigned char* rgb, unsigned char* out) {
    const unsigned i = INDEX;
    out[i] = (rgb[3 * i] * 54 + rgb[3 * i + 1] * 183 + rgb[3 * i + 2] * 19) / 256;
}

__global__ void square(const float* in, float* out) { out[INDEX] = in[INDEX] * in[INDEX]; }

__global__ void gather(const float* in, const int* where, float* out) {
    out[INDEX] = in[where[INDEX]];
}
__global__ void scatter(const float* in, const int* where, float* out) {
    out[where[INDEX]] = in[INDEX];
}
__global__ void follow(const int* next, int* out, int steps) {
    int at = int(INDEX);
    for (int k = 0; k < steps; k++) at = next[at];
    out[INDEX] = at;
}

__global__ void stencil1(const float* in, float* out) {
    float sum = 0;
    for (int k = 0; k < 7; k++) sum += in[INDEX + k];
    out[INDEX] = sum;
}

__global__ void stencil2(const float* in, float* out, unsigned n) {
    const unsigned x = INDEX, y = ROW, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.25F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__constant__ float weights[25];
__global__ void convolve(const float* in, float* out, int n) {
    const int x = int(INDEX), y = int(ROW);
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            if (x + dx < 0 || x + dx >= n || y + dy < 0 || y + dy >= n) continue;
            sum += weights[(dy + 2) * 5 + dx + 2] * in[(y + dy) * n + x + dx];
        }
    }
    out[y * n + x] = sum;
}

// Each lane skips other passes of the loop.
__global__ void skipping(const float* in, float* out, unsigned passes) {
    float sum = 0;
    for (unsigned k = 0; k < passes; k++) {
        if ((k + threadIdx.x) % 3 == 0) sum += in[k * gridDim.x * blockDim.x + INDEX];
    }
    out[INDEX] = sum;
}

__global__ void flip(const float* in, float* out, unsigned n) {
    out[ROW * n + INDEX] = in[INDEX * n + ROW];
}

template <class T, int width>
__global__ void flip_tiles(const T* in, T* out, unsigned n) {
    __shared__ T tile[32][width];
    const unsigned x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
    for (unsigned y = threadIdx.y; y < 32; y += 8) tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    for (unsigned y = threadIdx.y; y < 32; y += 8) out[(left + y) * n + top + x] = tile[x][y];
}

__global__ void banks(float* out, unsigned step, unsigned rounds) {
    __shared__ float words[1024];
    for (unsigned i = threadIdx.x; i < 1024; i += blockDim.x) words[i] = 0;
    __syncthreads();
    float sum = 0;
    for (unsigned k = 0; k < rounds; k++) sum += words[(threadIdx.x * step + k * 33) % 1024];
    out[INDEX] = sum;
}

template <bool interleaved>
__global__ void tree(const float* in, float* out) {
    __shared__ float part[256];
    const unsigned t = threadIdx.x;
    part[t] = in[INDEX];
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        const unsigned i = 2 * step * t;
        if (interleaved && t % (2 * step) == 0) part[t] += part[t + step];
        if (!interleaved && i < blockDim.x) part[i] += part[i + step];
    }
    if (t == 0) out[blockIdx.x] = part[0];
}

__global__ void shuffle_sum(const float* in, float* total, unsigned n) {
    float sum = 0;
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) sum += in[i];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void scan(const float* in, float* out) {
    __shared__ float part[512];
    const unsigned t = threadIdx.x;
    part[t] = in[INDEX];
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        const float left = t >= step ? part[t - step] : 0;
        __syncthreads();
        part[t] += left;
    }
    out[INDEX] = part[t];
}

template <class T>
__global__ void histogram(const int* in, T* bins, int count) {
    atomicAdd(&bins[in[INDEX] & (count - 1)], T{1});
}

template <class T>
__global__ void histogram_in_shared(const int* in, T* bins, int count, unsigned n) {
    __shared__ T own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[in[i] & (count - 1)], T{1});
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void count_all(int* total) { atomicAdd(total, 1); }

template <class T>
__global__ void polynomial(T* data, int degree) {
    const T x = data[INDEX];
    T y = 0;
    for (int k = 0; k < degree; k++) y = y * x + x;
    data[INDEX] = y;
}

__global__ void waves(float* data, int rounds) {
    float x = data[INDEX] + 1;
    for (int k = 0; k < rounds; k++) x = sinf(x) * cosf(x) + expf(-x);
    data[INDEX] = x * 0;
}

__global__ void divide(float* data, int rounds) {
    float x = data[INDEX] + 2;
    for (int k = 0; k < rounds; k++) x = (x + 3) / (x + 1) + sqrtf(x);
    data[INDEX] = x * 0;
}

__global__ void hash(unsigned* out, int rounds) {
    unsigned x = INDEX;
    for (int k = 0; k < rounds; k++) {
        x ^= x << 13;
        x ^= x >> 17;
        x = x * 1664525 + 1013904223;
    }
    out[INDEX] = x;
}

__global__ void mandelbrot(int* out, int n) {
    const float a = 3.0F * float(INDEX) / float(n) - 2, b = 3.0F * float(ROW) / float(n) - 1.5F;
    float x = 0, y = 0;
    int k = 0;
    while (k < 400 && x * x + y * y < 4) {
        const float next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
        k++;
    }
    out[ROW * n + INDEX] = k;
}

__global__ void bodies(const float4* all, float* out, int n) {
    const float4 own = all[INDEX];
    float pull = 0;
    for (int k = 0; k < n; k++) {
        const float4 other = all[k];
        const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        const float inverse = rsqrtf(x * x + y * y + z * z + 1);
        pull += other.w * inverse * inverse * inverse;
    }
    out[INDEX] = pull;
}

__global__ void sum_lines(const float* in, float* out, unsigned n, unsigned along,
                          unsigned across) {
    float sum = 0;
    for (unsigned k = 0; k < n; k++) sum += in[INDEX * across + k * along];
    out[INDEX] = sum;
}

__global__ void product(const float* a, const float* b, float* c, int n) {
    const int x = int(INDEX), y = int(ROW);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void product_in_place(const float* a, const float* b, float* c, int n) {
    const int x = int(INDEX), y = int(ROW);
    for (int k = 0; k < n; k++) c[y * n + x] += a[y * n + k] * b[k * n + x];
}

template <int side>
__global__ void product_tiles(const float* a, const float* b, float* c, int n) {
    __shared__ float left[side][side], right[side][side];
    const int x = int(threadIdx.x), y = int(threadIdx.y), column = int(INDEX), row = int(ROW);
    float sum = 0;
    for (int base = 0; base < n; base += side) {
        left[y][x] = a[row * n + base + x];
        right[y][x] = b[(base + y) * n + column];
        __syncthreads();
        for (int k = 0; k < side; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void product_registers(const float* a, const float* b, float* c, int n) {
    __shared__ float left[16][64], right[16][64];
    const int x = int(threadIdx.x), y = int(threadIdx.y);
    const int column = int(blockIdx.x) * 64, row = int(blockIdx.y) * 64;
    float sums[4][4] = {};
    for (int base = 0; base < n; base += 16) {
        for (int i = 0; i < 64; i += 16) {
            left[y][x + i] = a[(base + y) * n + row + x + i];
            right[y][x + i] = b[(base + y) * n + column + x + i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++) {
            for (int i = 0; i < 4; i++) {
                for (int j = 0; j < 4; j++) sums[i][j] += left[k][4 * y + i] * right[k][4 * x + j];
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) c[(row + 4 * y + i) * n + column + 4 * x + j] = sums[i][j];
    }
}

__global__ void reverse_quads(const float4* in, float4* out) {
    __shared__ float4 tile[256];
    tile[threadIdx.x] = in[INDEX];
    __syncthreads();
    out[INDEX] = tile[255 - threadIdx.x];
}

__global__ void restricted(const float* __restrict__ in, float* __restrict__ out, unsigned n) {
    out[INDEX] = in[INDEX] + 1;
    out[INDEX + n] = in[INDEX] - 1;
}

__global__ void twice_over(const float* in, float* out, unsigned n) {
    out[INDEX] = in[INDEX] + 1;
    out[INDEX + n] = in[INDEX] - 1;
}
