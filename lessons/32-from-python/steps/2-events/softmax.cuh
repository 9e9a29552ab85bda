#pragma once

#include <cuda_bf16.h>

#include <cfloat>

using Element = __nv_bfloat16;  // What the matrices hold. All arithmetic stays in floats.

constexpr int block_size = 256;

// Two ways to combine values. A way's `identity` changes nothing.
struct Max {
    static constexpr float identity = -FLT_MAX;
    __device__ static float of(float a, float b) { return fmaxf(a, b); }
};
struct Sum {
    static constexpr float identity = 0;
    __device__ static float of(float a, float b) { return a + b; }
};

// Every lane gets the Max or the Sum of all 32 lanes' values, or of the 16 in its half.
template <class Way, int lanes = 32>
__device__ float warp_reduce(float value) {
    for (int offset = lanes / 2; offset > 0; offset /= 2) {
        value = Way::of(value, __shfl_xor_sync(0xffffffff, value, offset));
    }
    return value;
}

// The same for a block. Each way has its own shared array, so a kernel may use each once.
template <class Way>
__device__ float block_reduce(float value) {
    __shared__ float partials[32];
    const unsigned lane_id = threadIdx.x % 32, warp_id = threadIdx.x / 32;
    if (blockDim.x == 16) return warp_reduce<Way, 16>(value);  // The row has half a warp.
    value = warp_reduce<Way>(value);
    if (blockDim.x == 32) return value;  // The row has just this warp.
    if (lane_id == 0) partials[warp_id] = value;
    __syncthreads();  // Every warp has stored its partial result.
    return warp_reduce<Way>(lane_id < blockDim.x / 32 ? partials[lane_id] : Way::identity);
}

// Neighbouring elements that move as one. Eight of them are 16 bytes, like a float4.
template <int width>
struct alignas(width * sizeof(Element)) Pack {
    Element values[width];
};

// A block for each row. Here `columns` counts packs.
template <int width>
__global__ void softmax(const Pack<width>* in, Pack<width>* out, int columns) {
    in += size_t{blockIdx.x} * columns;
    out += size_t{blockIdx.x} * columns;

    float maximum = Max::identity;
    for (int k = threadIdx.x; k < columns; k += block_size) {
        const Pack<width> pack = in[k];
        for (const float x : pack.values) maximum = fmaxf(maximum, x);
    }
    maximum = block_reduce<Max>(maximum);

    float sum = 0;
    for (int k = threadIdx.x; k < columns; k += block_size) {
        const Pack<width> pack = in[k];
        for (const float x : pack.values) sum += __expf(x - maximum);
    }
    sum = block_reduce<Sum>(sum);

    const float scale = 1 / sum;
    for (int k = threadIdx.x; k < columns; k += block_size) {
        Pack<width> pack = in[k];
        for (Element& x : pack.values) x = Element(__expf(float(x) - maximum) * scale);
        out[k] = pack;
    }
}

// Like __expf, but the very smallest results become 0, which saves three instructions.
__device__ inline float fast_exp(float x) {
    x *= 1.442695F;  // log2(e)
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

// The same softmax for a row that fits in the block's registers: `packs` for each thread.
template <int packs>
__global__ void __launch_bounds__(1024)
    softmax_in_registers(const Pack<8>* in, Pack<8>* out, int rows, int columns) {
    const size_t row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= size_t(rows)) return;

    float x[packs][8], maximum = Max::identity;
    for (int i = 0; i < packs; i++) {
        const int k = i * blockDim.x + threadIdx.x;
        // Past the row's end, read its last pack again. A repeat cannot change the maximum.
        const Pack<8> pack = in[row * columns + min(k, columns - 1)];
        for (int j = 0; j < 8; j++) x[i][j] = pack.values[j];
        for (const float value : x[i]) maximum = fmaxf(maximum, value);
    }
    maximum = block_reduce<Max>(maximum);

    float sum = 0;
    for (int i = 0; i < packs; i++) {
        for (float& value : x[i]) value = fast_exp(value - maximum);
        const int k = i * blockDim.x + threadIdx.x;
        if (k >= columns) continue;  // But a repeat must stay out of the sum.
        for (const float value : x[i]) sum += value;
    }
    const float scale = 1 / block_reduce<Sum>(sum);

    for (int i = 0; i < packs; i++) {
        const int k = i * blockDim.x + threadIdx.x;
        Pack<8> pack;
        for (int j = 0; j < 8; j++) pack.values[j] = Element(x[i][j] * scale);
        if (k < columns) out[row * columns + k] = pack;
    }
}

// A row gets the fewest warps that can hold it, or half of one. Up to one warp, rows share a block.
template <int packs>
void launch_in_registers(const Element* in, Element* out, int rows, int columns,
                         cudaStream_t stream) {
    const int warps = (columns + 256 * packs - 1) / (256 * packs);
    const int threads = columns <= 128 * packs ? 16 : 32 * warps;
    const dim3 block(threads, warps == 1 ? 512 / threads : 1);
    const dim3 grid((rows + block.y - 1) / block.y);
    softmax_in_registers<packs>
        <<<grid, block, 0, stream>>>((const Pack<8>*)in, (Pack<8>*)out, rows, columns / 8);
}

// Both arrays are in the GPU's memory.
inline void launch_softmax(const Element* in, Element* out, int rows, int columns,
                           cudaStream_t stream) {
    const bool is_aligned = size_t(in) % 16 == 0 && size_t(out) % 16 == 0 && columns % 8 == 0;
    if (!is_aligned) {
        softmax<<<rows, block_size, 0, stream>>>((const Pack<1>*)in, (Pack<1>*)out, columns);
        return;
    }
    if (columns <= 4096) return launch_in_registers<2>(in, out, rows, columns, stream);
    if (columns <= 32768) return launch_in_registers<4>(in, out, rows, columns, stream);
    softmax<<<rows, block_size, 0, stream>>>((const Pack<8>*)in, (Pack<8>*)out, columns / 8);
}
