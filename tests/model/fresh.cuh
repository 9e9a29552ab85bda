// Kernels written without sight of the timing model, by which to judge it.
#pragma once

#include <cuda_fp16.h>

#include "kernels.cuh"

namespace fresh {

// Advances `state`, and returns a fraction in (0, 1).
__device__ inline float uniform(unsigned& state) {
    state = state * 747796405U + 2891336453U;
    return (float((state ^ (state >> 14)) >> 9) + 0.5F) * 0x1p-23F;
}

// Memory traffic.

__global__ void electric_field(float* ez, const float* hx, const float* hy, const float* medium,
                               unsigned width, unsigned height) {
    if (INDEX == 0 || ROW == 0 || INDEX >= width || ROW >= height) return;
    const unsigned i = ROW * width + INDEX;
    ez[i] += medium[i] * (hy[i] - hy[i - 1] - hx[i] + hx[i - width]);
}

// Nine planes each move one cell in their own direction, on a torus.
__global__ void stream_lattice(const float* __restrict__ in, float* __restrict__ out, int width,
                               int height) {
    const int x = int(INDEX), y = int(blockIdx.y);
    const int columns[3] = {x == 0 ? width - 1 : x - 1, x, x == width - 1 ? 0 : x + 1};
    const int rows[3] = {y == 0 ? height - 1 : y - 1, y, y == height - 1 ? 0 : y + 1};
#pragma unroll
    for (int d = 0; d < 9; d++)
        out[(d * height + y) * width + x] = in[(d * height + rows[d / 3]) * width + columns[d % 3]];
}

// A thread turns 2 by 2 cells of a sensor into one pixel of three channels.
__global__ void debayer(const unsigned short* raw, unsigned short* rgb, unsigned width) {
    const unsigned cell = 4 * ROW * width + 2 * INDEX, pixel = 3 * (ROW * width + INDEX);
    rgb[pixel] = raw[cell];
    rgb[pixel + 1] = static_cast<unsigned short>((raw[cell + 1] + raw[cell + 2 * width]) / 2);
    rgb[pixel + 2] = raw[cell + 2 * width + 1];
}

// Each row of blocks has one tree, stored as a heap, with a feature for each level.
__global__ void descend_trees(const float* trees, const float* features, unsigned* leaves,
                              unsigned depth) {
    const unsigned samples = gridDim.x * blockDim.x;
    const float* limits = trees + (blockIdx.y << depth);
    unsigned node = 1;
    for (unsigned level = 0; level < depth; level++)
        node = 2 * node + unsigned(features[level * samples + INDEX] > limits[node]);
    leaves[blockIdx.y * samples + INDEX] = node;
}

// Each row of blocks puts one signal in bit-reversed order.
__global__ void reverse_bits(const float2* in, float2* out, unsigned bits) {
    const unsigned start = blockIdx.y << bits;
    out[start + INDEX] = in[start + (__brev(INDEX) >> (32 - bits))];
}

// Each particle shares its charge among the four nearest nodes.
__global__ void deposit(const float2* particles, float* mesh, int side) {
    const float2 p = particles[INDEX];
    const float u = p.x * float(side - 1), v = p.y * float(side - 1);
    const int column = int(u), row = int(v);
    const float right = u - float(column), down = v - float(row);
    float* node = mesh + row * side + column;
    atomicAdd(node, (1 - right) * (1 - down));
    atomicAdd(node + 1, right * (1 - down));
    atomicAdd(node + side, (1 - right) * down);
    atomicAdd(node + side + 1, right * down);
}

// A sparse matrix of 4 by 4 tiles, with `each` tiles in every row of tiles.
__global__ void sparse_tiles(const float4* tiles, const int* columns, const float4* x, float* y,
                             unsigned each) {
    float sum = 0;
    for (unsigned k = INDEX / 4 * each, end = k + each; k < end; k++) {
        const float4 m = tiles[4 * k + threadIdx.x % 4], v = x[columns[k] / 4];
        sum += m.x * v.x + m.y * v.y + m.z * v.z + m.w * v.w;
    }
    y[INDEX] = sum;
}

struct Trade {
    long long time;
    double price;
    int buyer, seller, shares, venue;
    double fee;
};
__global__ void split_trades(const Trade* trades, long long* times, double* costs, int* buyers,
                             unsigned n) {
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        const Trade one = trades[i];
        times[i] = one.time;
        costs[i] = one.price * one.shares + one.fee;
        buyers[i] = one.buyer;
    }
}

// A block cuts one patch, as wide as itself, from a square image.
__global__ void cut_patches(const float* image, const float2* corners, float* out, unsigned side) {
    const unsigned n = blockDim.x;
    const float2 corner = corners[blockIdx.x];
    image += unsigned(corner.y * float(side - n)) * side + unsigned(corner.x * float(side - n));
    for (unsigned y = threadIdx.y; y < n; y += blockDim.y)
        out[(blockIdx.x * n + y) * n + threadIdx.x] = image[y * side + threadIdx.x];
}

// One step of a sorting network, in place. `gap` is a power of two.
__global__ void order_pairs(float* keys, unsigned gap) {
    const unsigned low = 2 * INDEX - (INDEX & (gap - 1));
    const float p = keys[low], q = keys[low + gap];
    keys[low] = fminf(p, q);
    keys[low + gap] = fmaxf(p, q);
}

// Only the rows that pass the filter read the other columns.
__global__ void revenue(const float* dates, const double* prices, const double* discounts,
                        const int* counts, double* sums, unsigned n, float since) {
    double sum = 0;
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        if (dates[i] > since) sum += prices[i] * (1 - discounts[i]) * counts[i];
    }
    sums[INDEX] = sum;
}

// The greatest of `taps` pixels down a column, for four columns at a time.
__global__ void dilate_down(const float4* in, float4* out, unsigned quads, unsigned taps) {
    float4 most = in[ROW * quads + INDEX];
    for (unsigned k = 1; k < taps; k++) {
        const float4 v = in[(ROW + k) * quads + INDEX];
        most = {fmaxf(most.x, v.x), fmaxf(most.y, v.y), fmaxf(most.z, v.z), fmaxf(most.w, v.w)};
    }
    out[ROW * quads + INDEX] = most;
}

// Machine learning.

__device__ inline float sum_lanes(float value) {
    for (int offset = 16; offset > 0; offset >>= 1) value += __shfl_xor_sync(~0U, value, offset);
    return value;
}

__device__ inline float sigmoid(float value) { return __fdividef(1, 1 + __expf(-value)); }

// A block has one group of channels, each of `quads` float4s, with a gain and a bias.
__global__ void group_norm(const float4* in, const float2* affine, float4* out, unsigned channels,
                           unsigned quads) {
    __shared__ float sums[32], powers[32];
    const unsigned n = channels * quads, lane = threadIdx.x % 32, warps = blockDim.x / 32;
    const unsigned start = (blockIdx.y * gridDim.x + blockIdx.x) * n;
    float sum = 0, power = 0;
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x) {
        const float4 v = in[start + i];
        sum += v.x + v.y + v.z + v.w;
        power += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
    }
    sum = sum_lanes(sum);
    power = sum_lanes(power);
    if (lane == 0) {
        sums[threadIdx.x / 32] = sum;
        powers[threadIdx.x / 32] = power;
    }
    __syncthreads();
    const float share = 0.25F / float(n), mean = share * sum_lanes(lane < warps ? sums[lane] : 0);
    const float variance = share * sum_lanes(lane < warps ? powers[lane] : 0) - mean * mean;
    for (unsigned c = 0; c < channels; c++) {
        const float2 own = affine[blockIdx.x * channels + c];
        const float k = own.x * rsqrtf(variance + 1e-5F), d = own.y - k * mean;
        for (unsigned i = c * quads + threadIdx.x; i < (c + 1) * quads; i += blockDim.x) {
            const float4 v = in[start + i];
            out[start + i] = make_float4(k * v.x + d, k * v.y + d, k * v.z + d, k * v.w + d);
        }
    }
}

__global__ void softmax_backward(const half* shares, const half* d_out, half* d_in, unsigned n) {
    const size_t start = size_t{ROW} * n;
    float dot = 0;
    for (unsigned i = threadIdx.x; i < n; i += 32)
        dot += __half2float(shares[start + i]) * __half2float(d_out[start + i]);
    const half common = __float2half(sum_lanes(dot));
    for (unsigned i = threadIdx.x; i < n; i += 32)
        d_in[start + i] = __hmul(shares[start + i], __hsub(d_out[start + i], common));
}

// A row of `in` has `width` gates and then `width` values.
__global__ void swiglu_backward(const float* in, const float* d_out, float* d_in, unsigned width) {
    if (INDEX >= width) return;
    const unsigned i = 2 * blockIdx.y * width + INDEX;
    const float gate = in[i], value = in[i + width], d = d_out[blockIdx.y * width + INDEX];
    const float open = sigmoid(gate);
    d_in[i] = d * value * open * (1 + gate * (1 - open));
    d_in[i + width] = d * gate * open;
}

// A block has one token. Low tokens are far more common than high ones.
__global__ void embedding_backward(const float* d_out, const float* draws, float* d_table,
                                   unsigned vocabulary, unsigned width) {
    const float u = draws[blockIdx.x];
    float* row = d_table + unsigned(u * u * u * u * float(vocabulary)) * width;
    for (unsigned i = threadIdx.x; i < width; i += blockDim.x)
        atomicAdd(row + i, d_out[blockIdx.x * width + i]);
}

// The second moment is the product of a factor for the row and one for the column.
__global__ void adafactor(float* weights, const half* gradients, const float* of_row,
                          const float* of_column, unsigned width, float rate) {
    const float own = of_row[blockIdx.x];
    for (unsigned c = threadIdx.x, i = blockIdx.x * width + c; c < width; c += 256, i += 256) {
        const float step = __half2float(gradients[i]) * rsqrtf(own * of_column[c] + 1e-30F);
        weights[i] -= rate * (fminf(fmaxf(step, -1), 1) + 0.01F * weights[i]);
    }
}

// Channels come last, and each thread has two of them.
__global__ void depthwise(const half2* in, const half2* filters, half2* out, int side) {
    const int pairs = int(blockDim.x), c = int(threadIdx.x), y = int(blockIdx.y);
    const int x = int(blockIdx.x * blockDim.y + threadIdx.y);
    const int centre = ((int(blockIdx.z) * side + y) * side + x) * pairs + c;
    half2 sum = __floats2half2_rn(0, 0);
    for (int k = 0; k < 9; k++) {
        const int dx = k % 3 - 1, dy = k / 3 - 1;
        if (x + dx >= 0 && x + dx < side && y + dy >= 0 && y + dy < side)
            sum = __hfma2(in[centre + (dy * side + dx) * pairs], filters[k * pairs + c], sum);
    }
    out[centre] = sum;
}

// A thread has 4 by 4 weights, and each layer of the grid a `span` of the tokens.
__global__ void weight_gradient(const float4* in, const float4* d_out, float* d_weights,
                                unsigned quads, unsigned span) {
    float sums[16] = {};
    for (unsigned t = blockIdx.z * span; t < (blockIdx.z + 1) * span; t++) {
        const float4 p = in[t * quads + INDEX], q = d_out[t * quads + ROW];
        const float inputs[4] = {p.x, p.y, p.z, p.w}, slopes[4] = {q.x, q.y, q.z, q.w};
        for (unsigned k = 0; k < 16; k++) sums[k] += slopes[k / 4] * inputs[k % 4];
    }
    for (unsigned k = 0; k < 16; k++)
        atomicAdd(&d_weights[(4 * ROW + k / 4) * 4 * quads + 4 * INDEX + k % 4], sums[k]);
}

// A block has one head of a window of 7 by 7 tokens, whose scores are too small to overflow.
__global__ void window_attention(const float* qkv, const float* bias, float* out) {
    constexpr unsigned n = 49, d = 32;
    __shared__ float parts[3 * n][d + 1], scores[n][n];
    for (unsigned i = threadIdx.x; i < 3 * n * d; i += blockDim.x)
        parts[i / d][i % d] = qkv[blockIdx.x * 3 * n * d + i];
    __syncthreads();
    for (unsigned i = threadIdx.x; i < n * n; i += blockDim.x) {
        float dot = 0;
        for (unsigned k = 0; k < d; k++) dot += parts[i / n][k] * parts[n + i % n][k];
        scores[i / n][i % n] = expf(0.1768F * dot + bias[i]);
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < n * d; i += blockDim.x) {
        float sum = 0, total = 0;
        for (unsigned key = 0; key < n; key++) {
            sum += scores[i / d][key] * parts[2 * n + key][i % d];
            total += scores[i / d][key];
        }
        out[blockIdx.x * n * d + i] = sum / total;
    }
}

// A block of 512 threads draws one token: the greatest logit after Gumbel noise.
__global__ void gumbel_sample(const float* logits, unsigned* tokens, unsigned n, float coldness) {
    __shared__ float best[512];
    __shared__ unsigned which[512];
    const unsigned t = threadIdx.x;
    unsigned state = INDEX * 2654435761U;
    best[t] = -INFINITY;
    for (unsigned i = t; i < n; i += 512) {
        const float score = coldness * logits[blockIdx.x * n + i] - logf(-logf(uniform(state)));
        if (score <= best[t]) continue;
        best[t] = score;
        which[t] = i;
    }
    for (unsigned rest = 256; rest > 0; rest /= 2) {
        __syncthreads();
        if (t < rest && best[t + rest] > best[t]) {
            best[t] = best[t + rest];
            which[t] = which[t + rest];
        }
    }
    if (t == 0) tokens[blockIdx.x] = which[0];
}

__global__ void focal_loss(const float* logits, const int* labels, float* loss, unsigned n) {
    constexpr unsigned classes = 80;
    float sum = 0;
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        const bool present = unsigned(labels[i / classes]) % classes == i % classes;
        const float p = 1 / (1 + expf(present ? -logits[i] : logits[i]));
        sum -= (present ? 0.25F : 0.75F) * (1 - p) * (1 - p) * logf(p);
    }
    sum = sum_lanes(sum);
    if (threadIdx.x % 32 == 0) atomicAdd(loss, sum);
}

// Eight lanes average each plane.
__global__ void average_pool(const float* in, half* out, unsigned pixels) {
    const unsigned plane = INDEX / 8;
    float sum = 0;
    for (unsigned i = threadIdx.x % 8; i < pixels; i += 8) sum += in[plane * pixels + i];
    for (int offset = 4; offset > 0; offset /= 2) sum += __shfl_down_sync(~0U, sum, offset, 8);
    if (threadIdx.x % 8 == 0) out[plane] = __float2half(sum * (1 / float(pixels)));
}

// A byte picks two of 16 levels, and 32 bytes share a scale.
__global__ void dequantise(const unsigned char* codes, const float* codebook, const float* scales,
                           half2* out) {
    __shared__ float levels[16];
    if (threadIdx.x < 16) levels[threadIdx.x] = codebook[threadIdx.x];
    __syncthreads();
    for (unsigned pass = 0; pass < 8; pass++) {
        const unsigned i = (8 * blockIdx.x + pass) * blockDim.x + threadIdx.x, code = codes[i];
        const float scale = scales[i / 32];
        out[i] = __floats2half2_rn(scale * levels[code >> 4], scale * levels[code & 15]);
    }
}

// What the compiler decides.

// The literals are doubles, and so is pow.
__global__ void linear_light(const float* in, float* out, unsigned n) {
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x)
        out[i] = float(in[i] < 0.04045 ? in[i] / 12.92 : pow((in[i] + 0.055) / 1.055, 2.4));
}

// Newton's method on Kepler's equation.
__global__ void kepler(const float2* orbits, double* out) {
    const double eccentricity = 0.9 * orbits[INDEX].x, mean = 6.28 * orbits[INDEX].y;
    double angle = 3.14, step = 1;
    for (int k = 0; k < 20 && fabs(step) > 1e-10; k++) {
        step = (angle - eccentricity * sin(angle) - mean) / (1 - eccentricity * cos(angle));
        angle -= step;
    }
    out[INDEX] = angle;
}

// Most phases are so large that sinf takes its long way.
__global__ void synthesise(const float2* partials, float* out, int count, float start) {
    const float time = start + float(INDEX) / 48'000;
    float sum = 0;
    for (int k = 0; k < count; k++) sum += partials[k].y * sinf(50'000 * partials[k].x * time);
    out[INDEX] = sum;
}

__global__ void josephus(const int* steps, int* out, int people) {
    const int step = 1 + steps[INDEX];
    int survivor = 0;
    for (int circle = 2; circle <= people; circle++) survivor = (survivor + step) % circle;
    out[INDEX] = survivor;
}

// Heron's method, for whole numbers below 2^62.
__global__ void whole_roots(const int* in, unsigned* out) {
    const long long k = in[INDEX] + 1, n = k * k * 1'000'003;
    long long root = 0, next = 1LL << 31;
    do {
        root = next;
        next = (root + n / root) / 2;
    } while (next < root);
    out[INDEX] = unsigned(root);
}

// Shuffles a deck, and counts the points of a bridge hand.
__global__ void deal(const int* seeds, int* out) {
    unsigned char deck[52];
    auto state = unsigned(seeds[INDEX]);
    for (int i = 0; i < 52; i++) deck[i] = static_cast<unsigned char>(i);
    for (int left = 52; left > 1; left--) {
        const int pick = int(uniform(state) * float(left));
        const unsigned char card = deck[pick];
        deck[pick] = deck[left - 1];
        deck[left - 1] = card;
    }
    int points = 0;
    for (int i = 0; i < 13; i++) points += max(deck[i] / 4 - 8, 0);
    out[INDEX] = points;
}

// 32 words of 64 bits, under a limit of 64 registers.
__global__ void __launch_bounds__(512, 2) stretch_keys(const int* keys, size_t* out, int rounds) {
    size_t words[32], digest = 0;
#pragma unroll
    for (unsigned i = 0; i < 32; i++) words[i] = (size_t(keys[INDEX]) + i) * 0xD1342543DE82EF95;
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (unsigned i = 0; i < 32; i++) {
            const size_t mixed = words[(i + 31) % 32] ^ words[(i + 13) % 32];
            words[i] += (mixed << 23) | (mixed >> 41);
        }
    }
#pragma unroll
    for (const size_t word : words) digest ^= word;
    out[INDEX] = digest;
}

// Keeps the least 48 values in order, under a limit of 40 registers.
__global__ void __launch_bounds__(256, 6) rank_value(const float* in, float* out, unsigned n) {
    float least[48];
#pragma unroll
    for (float& kept : least) kept = INFINITY;
    for (unsigned k = 0; k < n; k++) {
        float carried = in[k * gridDim.x * blockDim.x + INDEX];
#pragma unroll
        for (float& kept : least) {
            const float lower = fminf(kept, carried);
            carried = fmaxf(kept, carried);
            kept = lower;
        }
    }
    out[INDEX] = least[47];
}

// The norm of the normal equations of a Chebyshev fit: 136 sums, all in registers.
__global__ void normal_equations(const float* in, float* out, unsigned samples) {
    constexpr int n = 16;
    float sums[n * (n + 1) / 2] = {}, squares = 0;
    for (unsigned s = 0; s < samples; s++) {
        float basis[n] = {1, 2 * in[s * gridDim.x * blockDim.x + INDEX] - 1};
#pragma unroll
        for (int i = 0; i < n; i++) {
            if (i >= 2) basis[i] = 2 * basis[1] * basis[i - 1] - basis[i - 2];
#pragma unroll
            for (int j = 0; j <= i; j++) sums[i * (i + 1) / 2 + j] += basis[i] * basis[j];
        }
    }
#pragma unroll
    for (const float sum : sums) squares += sum * sum;
    out[INDEX] = sqrtf(squares);
}

struct Tissue {
    float glow, opacity;
};
__constant__ Tissue tissues[10] = {{0, 0},        {0.1F, 0.01F}, {0.2F, 0.01F}, {0.2F, 0.02F},
                                   {0.3F, 0.02F}, {0.5F, 0.03F}, {0.4F, 0.05F}, {0.7F, 0.08F},
                                   {0.9F, 0.1F},  {1, 0.2F}};
// The lanes of a warp meet different tissues.
__global__ void cast_rays(const float* volume, float* image, unsigned side, unsigned slices) {
    float light = 0, clear = 1;
    for (unsigned z = 0; z < slices; z++) {
        const Tissue met = tissues[int(10 * volume[(z * side + ROW) * side + INDEX])];
        light += clear * met.opacity * met.glow;
        clear *= 1 - met.opacity;
    }
    image[ROW * side + INDEX] = light;
}

// Each neutron flies until it is absorbed or leaves the wall.
__global__ void neutrons(const int* seeds, float* out, float thickness) {
    auto state = unsigned(seeds[INDEX]);
    float depth = 0, heading = 1, energy = 2;
    while (true) {
        depth -= heading * logf(uniform(state));
        const float fate = uniform(state);
        if (depth < 0 || depth > thickness || fate < 0.03F) break;
        if (fate < 0.3F) {
            energy *= expf(-uniform(state));
            heading = 2 * uniform(state) - 1;
        } else {
            const float across = sqrtf(fabsf(1 - heading * heading));
            heading = 0.8F * heading + 0.6F * across * cosf(6.2832F * uniform(state));
        }
    }
    out[INDEX] = depth > thickness ? energy : 0;
}

// A block prices one option on a binomial tree. Most trees are small, and a few have 500 levels.
__global__ void price_options(const float2* options, float* out) {
    __shared__ float values[2][512];
    const float2 option = options[blockIdx.x];
    const int levels = 8 + int(500 * option.x * option.x * option.x * option.x);
    for (int i = int(threadIdx.x); i <= levels; i += 128)
        values[levels % 2][i] = fmaxf(expf(0.01F * float(2 * i - levels)) - option.y, 0);
    for (int level = levels - 1; level >= 0; level--) {
        __syncthreads();
        const float* later = values[(level + 1) % 2];
        for (int i = int(threadIdx.x); i <= level; i += 128)
            values[level % 2][i] = 0.498F * later[i + 1] + 0.501F * later[i];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = values[0][0];
}

}  // namespace fresh
