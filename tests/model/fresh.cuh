// Kernels written without sight of the timing model, by which to judge it.
#pragma once

#include <cuda_fp16.h>

#include "kernels.cuh"

namespace fresh {

// Memory traffic.

// A thread climbs one column of the volume.
__global__ void heat_columns(const float* __restrict__ in, float* __restrict__ out, unsigned side,
                             unsigned layers) {
    if (INDEX == 0 || ROW == 0 || INDEX >= side - 1 || ROW >= side - 1) return;
    const unsigned plane = side * side;
    for (unsigned z = 1, i = plane + ROW * side + INDEX; z + 1 < layers; z++, i += plane) {
        const float level = in[i - 1] + in[i + 1] + in[i - side] + in[i + side];
        out[i] = 0.4F * in[i] + 0.1F * (level + in[i - plane] + in[i + plane]);
    }
}

// Relaxes the cells of one colour of a chessboard, in place.
__global__ void relax_red(float* grid, unsigned width) {
    const unsigned y = ROW + 1, x = 2 * INDEX + 1 + y % 2, i = y * width + x;
    if (x >= width - 1) return;
    grid[i] =
        0.4F * (grid[i - 1] + grid[i + 1] + grid[i - width] + grid[i + width]) - 0.6F * grid[i];
}

struct Node {
    double x, y, z, mass, pressure;
};
// The signed area of each quadrilateral of an unordered mesh, seen from above.
__global__ void mesh_areas(const int4* corners, const Node* nodes, double* areas) {
    const int4 c = corners[INDEX];
    const Node &p = nodes[c.x], &q = nodes[c.y], &r = nodes[c.z], &s = nodes[c.w];
    areas[INDEX] = 0.5 * ((r.x - p.x) * (s.y - q.y) - (r.y - p.y) * (s.x - q.x));
}

// Each thread solves one of many interleaved tridiagonal systems, which share their factors.
__global__ void two_sweeps(const float2* factors, const float* right, float* out, int n,
                           int systems) {
    const int own = int(INDEX);
    float last = 0;
    for (int k = 0; k < n; k++) {
        last = right[k * systems + own] - factors[k].x * last;
        out[k * systems + own] = last;
    }
    for (int k = n - 2; k >= 0; k--) {
        last = out[k * systems + own] - factors[k].y * last;
        out[k * systems + own] = last;
    }
}

// Rotates a square image about its centre, with bilinear weights.
__global__ void turn_image(const float* in, float* out, int side, float cosine, float sine) {
    const float centre = 0.5F * float(side), dx = float(INDEX) - centre, dy = float(ROW) - centre;
    const float u = centre + cosine * dx - sine * dy, v = centre + sine * dx + cosine * dy;
    float value = 0;
    if (fminf(u, v) >= 0 && fmaxf(u, v) < float(side - 1)) {
        const float* p = in + int(v) * side + int(u);
        const float s = u - floorf(u), t = v - floorf(v);
        value = (1 - t) * (p[0] + s * (p[1] - p[0])) + t * (p[side] + s * (p[side + 1] - p[side]));
    }
    out[ROW * unsigned(side) + INDEX] = value;
}

// Sets three bits for each key, in a filter of 2^`bits` bits.
__global__ void bloom_insert(const int* keys, unsigned* filter, unsigned n, unsigned bits) {
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        auto mixed = unsigned(keys[i]);
        for (int k = 0; k < 3; k++) {
            mixed = (mixed ^ (mixed >> 13)) * 0x2C1B3C6DU + 1;
            atomicOr(filter + (mixed >> (37 - bits)), 1U << (mixed % 32));
        }
    }
}

// A block fills the left and right faces of one periodic box of `n` by `n` by `n` cells.
__global__ void fill_ghosts(float* boxes, unsigned n) {
    for (unsigned z = threadIdx.y + 1; z < n - 1; z += blockDim.y) {
        float* line = boxes + ((blockIdx.x * n + z) * n + threadIdx.x + 1) * n;
        line[0] = line[n - 2];
        line[n - 1] = line[1];
    }
}

// Interleaved 16-bit sound becomes one plane of floats for each channel.
__global__ void split_channels(const short* in, float* out, unsigned frames, unsigned channels) {
    if (INDEX >= frames) return;
    for (unsigned c = 0; c < channels; c++)
        out[c * frames + INDEX] = float(in[INDEX * channels + c]) * 0x1p-15F;
}

// A banded sparse matrix in ELLPACK form. A row has 4 to 19 entries, within `band` of its start.
__global__ void sparse_band(const double* values, const int* offsets, const double* x, double* y,
                            unsigned band) {
    const unsigned rows = gridDim.x * blockDim.x, length = 4 + unsigned(offsets[INDEX]) % 16;
    double sum = 0;
    for (unsigned k = 0; k < length; k++) {
        const unsigned column = INDEX + (unsigned(offsets[k * 65'536 + INDEX]) & (band - 1));
        sum += values[k * rows + INDEX] * x[column];
    }
    y[INDEX] = sum;
}

// All distances between two sets of descriptors. Each lane walks along a row of its own.
__global__ void city_blocks(const float4* left, const float4* right, float* out, unsigned quads) {
    float sum = 0;
    for (unsigned k = 0; k < quads; k++) {
        const float4 p = left[ROW * quads + k], q = right[INDEX * quads + k];
        sum += fabsf(p.x - q.x) + fabsf(p.y - q.y) + fabsf(p.z - q.z) + fabsf(p.w - q.w);
    }
    out[ROW * gridDim.x * blockDim.x + INDEX] = sum;
}

// The last stage of a Runge-Kutta step: five streams in and two out.
__global__ void combine_slopes(const double* slopes, double* state, float* errors, size_t n) {
    for (size_t i = INDEX; i < n; i += size_t{gridDim.x} * blockDim.x) {
        const double ends = slopes[i] + slopes[3 * n + i];
        const double middles = slopes[n + i] + slopes[2 * n + i];
        state[i] += 1e-3 * (ends + 2 * middles);
        errors[i] = float(ends - middles);
    }
}

// Three threads move each record of 48 bytes to its sorted place.
__global__ void place_records(const float4* in, const int* places, float4* out) {
    out[3 * unsigned(places[INDEX / 3]) + INDEX % 3] = in[INDEX];
}

// Machine learning.

__device__ inline float warp_total(float value) {
    for (int mask = 1; mask < 32; mask *= 2) value += __shfl_xor_sync(~0U, value, mask);
    return value;
}

// A warp takes a row at a time. The gains' gradient gathers in shared memory first.
__global__ void rms_backward(const float* in, const float* d_out, const float* gains, float* d_in,
                             float* d_gains, unsigned rows) {
    constexpr unsigned n = 640;
    __shared__ float gathered[n];
    for (unsigned c = threadIdx.x; c < n; c += blockDim.x) gathered[c] = 0;
    __syncthreads();
    for (unsigned row = INDEX / 32; row < rows; row += gridDim.x * blockDim.x / 32) {
        const float *v = in + row * n, *d = d_out + row * n;
        float squares = 0, dot = 0;
        for (unsigned c = threadIdx.x % 32; c < n; c += 32) {
            squares += v[c] * v[c];
            dot += v[c] * d[c] * gains[c];
        }
        const float r = rsqrtf(warp_total(squares) / n + 1e-6F), pull = warp_total(dot) * r * r / n;
        for (unsigned c = threadIdx.x % 32; c < n; c += 32) {
            d_in[row * n + c] = r * (d[c] * gains[c] - v[c] * pull);
            atomicAdd(&gathered[c], r * v[c] * d[c]);
        }
    }
    __syncthreads();
    for (unsigned c = threadIdx.x; c < n; c += blockDim.x) atomicAdd(d_gains + c, gathered[c]);
}

// The sums and sums of squares for batch norm. Channels come last, and a thread has two.
__global__ void batch_moments(const half2* in, float4* partial, unsigned pixels) {
    const unsigned pairs = blockDim.x;
    float4 sums = {0, 0, 0, 0};
    for (unsigned p = blockIdx.x; p < pixels; p += gridDim.x) {
        const float2 v = __half22float2(in[p * pairs + threadIdx.x]);
        sums = {sums.x + v.x, sums.y + v.y, sums.z + v.x * v.x, sums.w + v.y * v.y};
    }
    partial[INDEX] = sums;
}

// Cross entropy with smoothed labels, and its gradient. A block of 1024 has a row of small logits.
__global__ void smoothed_loss(const float* logits, const int* targets, half* d_logits,
                              float* losses, int n) {
    __shared__ float parts[32];
    const int t = int(threadIdx.x), start = int(blockIdx.x) * n, target = targets[blockIdx.x] % n;
    float sum = 0;
    for (int i = t; i < n; i += 1024) sum += expf(logits[start + i]);
    sum = warp_total(sum);
    if (t % 32 == 0) parts[t / 32] = sum;
    __syncthreads();
    const float shift = logf(warp_total(parts[t % 32])), least = 0.1F / float(n);
    if (t == 0) losses[blockIdx.x] = shift - logits[start + target];
    for (int i = t; i < n; i += 1024) {
        const float wanted = i == target ? 0.9F + least : least;
        d_logits[start + i] = __float2half(expf(logits[start + i] - shift) - wanted);
    }
}

// The Lion optimiser, with master weights in float and a working copy in half.
__global__ void lion(float2* weights, float2* momenta, const half2* gradients, half2* working,
                     float rate) {
    const float2 g = __half22float2(gradients[INDEX]), m = momenta[INDEX];
    float2 w = weights[INDEX];
    w.x -= copysignf(rate, 0.9F * m.x + 0.1F * g.x) + 0.1F * rate * w.x;
    w.y -= copysignf(rate, 0.9F * m.y + 0.1F * g.y) + 0.1F * rate * w.y;
    weights[INDEX] = w;
    momenta[INDEX] = {0.99F * m.x + 0.01F * g.x, 0.99F * m.y + 0.01F * g.y};
    working[INDEX] = __floats2half2_rn(w.x, w.y);
}

// Windows of 3 by 3, with a stride of 2 and no padding. The input is `side` wide.
__global__ void max_pool(const half* in, half* out, unsigned side) {
    const half* corner = in + (blockIdx.x * side + 2 * ROW) * side + 2 * threadIdx.x;
    float most = -INFINITY;
    for (unsigned k = 0; k < 9; k++) most = fmaxf(most, __half2float(corner[k / 3 * side + k % 3]));
    out[(blockIdx.x * blockDim.x + ROW) * blockDim.x + threadIdx.x] = __float2half(most);
}

// A warp turns 128 weights into bytes that share one scale.
__global__ void quantise_groups(const float4* in, char4* out, half* scales) {
    const float4 v = in[INDEX];
    float most = fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), fabsf(v.w)));
    for (int mask = 16; mask > 0; mask /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, mask));
    const float gain = __fdividef(127, most + 1e-12F);
    const auto code = [&](float w) { return static_cast<signed char>(__float2int_rn(gain * w)); };
    out[INDEX] = {code(v.x), code(v.y), code(v.z), code(v.w)};
    if (threadIdx.x % 32 == 0) scales[INDEX / 32] = __float2half(most * (1.0F / 127));
}

// A linear layer and ReLU in half. A block of 16 by 16 has 32 by 32 outputs.
__global__ void linear_halves(const half2* in, const half2* weights, half* out, unsigned pairs) {
    __shared__ half2 tokens[32][17], units[32][17];
    const unsigned x = threadIdx.x, y = threadIdx.y, top = 32 * blockIdx.y, left = 32 * blockIdx.x;
    half2 sums[4];
    for (half2& sum : sums) sum = __floats2half2_rn(0, 0);
    for (unsigned base = 0; base < pairs; base += 16) {
        for (unsigned r = 0; r < 32; r += 16) {
            tokens[y + r][x] = in[(top + y + r) * pairs + base + x];
            units[y + r][x] = weights[(left + y + r) * pairs + base + x];
        }
        __syncthreads();
        for (unsigned k = 0; k < 16; k++) {
            for (unsigned s = 0; s < 4; s++)
                sums[s] = __hfma2(tokens[y + s / 2 * 16][k], units[x + s % 2 * 16][k], sums[s]);
        }
        __syncthreads();
    }
    for (unsigned s = 0; s < 4; s++) {
        const float2 sum = __half22float2(sums[s]);
        out[(top + y + s / 2 * 16) * 32 * gridDim.x + left + x + s % 2 * 16] =
            __float2half(fmaxf(sum.x + sum.y, 0));
    }
}

// A warp decodes one head of 64. A page of the cache holds 16 keys and then 16 values.
__global__ void paged_attention(const float2* queries, const half2* cache, const int* table,
                                float2* out, unsigned pages) {
    const float2 q = queries[INDEX];
    float most = -INFINITY, total = 0;
    float2 sum = {0, 0};
    for (unsigned p = 0; p < pages; p++) {
        const half2* page = cache + table[INDEX / 32 * pages + p] / 64 * 1024 + threadIdx.x % 32;
        for (unsigned t = 0; t < 16; t++) {
            const float2 k = __half22float2(page[32 * t]), v = __half22float2(page[512 + 32 * t]);
            const float score = 0.125F * warp_total(q.x * k.x + q.y * k.y);
            const float top = fmaxf(most, score), fade = __expf(most - top);
            const float weight = __expf(score - top);
            sum = {fade * sum.x + weight * v.x, fade * sum.y + weight * v.y};
            total = fade * total + weight;
            most = top;
        }
    }
    out[INDEX] = {__fdividef(sum.x, total), __fdividef(sum.y, total)};
}

// A thread sends one token to its best expert, and takes a share of that expert's load.
__global__ void route_tokens(const float* scores, int* chosen, float* loads, int experts) {
    const float* own = scores + int(INDEX) * experts;
    int best = 0;
    for (int e = 1; e < experts; e++) best = own[e] > own[best] ? e : best;
    float total = 0;
    for (int e = 0; e < experts; e++) total += expf(own[e] - own[best]);
    chosen[INDEX] = best;
    atomicAdd(loads + best, 1 / total);
}

// The scan of a selective state-space layer. A thread has one channel, with eight states.
__global__ void selective_scan(const float2* in, const float* decays, const float2* mixers,
                               half* out, unsigned length) {
    const unsigned channels = gridDim.x * blockDim.x;
    float states[8] = {};
    for (unsigned t = blockIdx.y * length; t < (blockIdx.y + 1) * length; t++) {
        const float2 own = in[t * channels + INDEX];
        const float step = log1pf(expf(own.x));
        float sum = own.y;
        for (unsigned s = 0; s < 8; s++) {
            const float2 mixer = mixers[8 * t + s];
            states[s] = states[s] * __expf(-step * decays[8 * INDEX + s]) + step * mixer.x * own.y;
            sum += mixer.y * states[s];
        }
        out[t * channels + INDEX] = __float2half(sum);
    }
}

// im2col for 5 by 5 filters, with a padding of 2. A thread writes one pixel's 25 taps.
__global__ void unfold(const half* in, half* out, int side) {
    const int i = int(INDEX), x = i % side, y = i / side % side, plane = i / (side * side);
    half* tap = out + (plane * 25 * side + y) * side + x;
    for (int row = y - 2; row <= y + 2; row++) {
        for (int column = x - 2; column <= x + 2; column++, tap += side * side) {
            const bool inside = row >= 0 && row < side && column >= 0 && column < side;
            *tap = inside ? in[(plane * side + row) * side + column] : __float2half(0);
        }
    }
}

// Top-p sampling without a sort: a candidate stays if the likelier ones hold less than `mass`.
__global__ void nucleus(const float* shares, float* kept, float mass) {
    __shared__ float row[512];
    const float own = row[threadIdx.x] = shares[INDEX];
    __syncthreads();
    float ahead = 0;
    for (unsigned i = 0; i < blockDim.x; i++) ahead += row[i] > own ? row[i] : 0;
    kept[INDEX] = ahead < mass ? own : 0;
}

// What the compiler decides.

// The state is in floats, but the literals are doubles.
__global__ void oscillators(const float2* starts, float2* out, int steps) {
    float place = starts[INDEX].x, speed = starts[INDEX].y;
    for (int k = 0; k < steps; k++) {
        speed = float(speed + 0.01 * (1.5 * (1.0 - place * place) * speed - place));
        place = float(place + 0.01 * speed);
    }
    out[INDEX] = {place, speed};
}

// The length of a track on the globe, by the haversine formula in doubles.
__global__ void track_lengths(const float2* fixes, double* out, unsigned legs) {
    float2 from = fixes[INDEX];
    double length = 0;
    for (unsigned k = 1; k <= legs; k++) {
        const float2 to = fixes[k * gridDim.x * blockDim.x + INDEX];
        const double north = sin(0.5 * (to.x - from.x)), east = sin(0.5 * (to.y - from.y));
        length += asin(sqrt(north * north + cos(double{from.x}) * cos(double{to.x}) * east * east));
        from = to;
    }
    out[INDEX] = 12'742 * length;
}

// The log likelihood of counts under a negative binomial whose mean grows as a power.
__global__ void likelihood(const float2* models, const float2* samples, float* out, int n) {
    const float shape = 0.5F + 9 * models[INDEX].x, power = 2 * models[INDEX].y;
    float sum = -float(n) * lgammaf(shape);
    for (int k = 0; k < n; k++) {
        const float count = floorf(6 * samples[k].x), mean = powf(1 + samples[k].y, power);
        sum += lgammaf(count + shape) - shape * log1pf(mean / shape) +
               count * logf(mean / (mean + shape));
    }
    out[INDEX] = sum;
}

// Halton points. Each row of blocks has a base, which the compiler cannot see.
__global__ void halton(float* out, unsigned n) {
    const unsigned base = blockIdx.y * (blockIdx.y + 1) + 5;
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        float point = 0, weight = 1;
        for (unsigned rest = i + 1; rest != 0; rest /= base) {
            weight /= float(base);
            point += weight * float(rest % base);
        }
        out[blockIdx.y * n + i] = point;
    }
}

// The least odd factor below `limit` of a number of 52 bits.
__global__ void trial_division(const int* in, unsigned* out, unsigned limit) {
    const unsigned long long n = 30'030 * ((1ULL << 37) + unsigned(in[INDEX])) + 1;
    unsigned factor = 3;
    while (factor < limit && n % factor != 0) factor += 2;
    out[INDEX] = factor;
}

// The edit distance between two strands of `n` bases, at most 32, packed two bits to a base.
__global__ void edit_distance(const int* seeds, int* out, int n) {
    const unsigned long long left = unsigned(seeds[2 * INDEX]) * 0x9FB21C651E98DF25ULL;
    const unsigned long long right = unsigned(seeds[2 * INDEX + 1]) * 0x9FB21C651E98DF25ULL;
    int row[33];
    for (int j = 0; j <= n; j++) row[j] = j;
    for (int i = 0; i < n; i++) {
        int diagonal = row[0]++;
        for (int j = 0; j < n; j++) {
            const int change = diagonal + int(((left >> 2 * i) & 3) != ((right >> 2 * j) & 3));
            diagonal = row[j + 1];
            row[j + 1] = min(change, min(diagonal, row[j]) + 1);
        }
    }
    out[INDEX] = row[n];
}

// Midpoint steps of the Lorenz 96 ring: twice 64 floats, under a limit of 64 registers.
__global__ void __launch_bounds__(1024, 1) weather_ring(const float* in, float* out, int steps) {
    constexpr unsigned n = 64;
    float now[n], middle[n];
    const auto slope = [](const float (&v)[n], unsigned i) {
        return (v[(i + 1) % n] - v[(i + n - 2) % n]) * v[(i + n - 1) % n] - v[i] + 8;
    };
    for (unsigned i = 0; i < n; i++) now[i] = in[i * 1024 + INDEX];
    for (int k = 0; k < steps; k++) {
        for (unsigned i = 0; i < n; i++) middle[i] = now[i] + 0.005F * slope(now, i);
        for (unsigned i = 0; i < n; i++) now[i] += 0.01F * slope(middle, i);
    }
    for (unsigned i = 0; i < n; i++) out[i * gridDim.x * 1024 + INDEX] = now[i];
}

// A cascade of 14 resonators with two doubles of state each, under a limit of 48 registers.
__global__ void __launch_bounds__(128, 10) resonators(const float* in, float* out, unsigned n) {
    double newer[14] = {}, older[14] = {};
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        double signal = in[i];
        for (int s = 0; s < 14; s++) {
            signal += 0.75 * newer[s] - 0.5 * older[s];
            older[s] = newer[s];
            newer[s] = signal;
        }
        out[i] = float(signal);
    }
}

// Each thread raises an 8 by 8 matrix to a high power by squaring, all in registers.
__global__ void square_chains(const float* in, float* out, int rounds) {
    float m[64];
    for (unsigned i = 0; i < 64; i++) m[i] = 0.24F * in[i * 4096 + INDEX];
    for (int round = 0; round < rounds; round++) {
        float next[64] = {};
#pragma unroll
        for (int k = 0; k < 512; k++) next[k % 64] += m[(k & 56) + k / 64] * m[k / 64 * 8 + k % 8];
        for (int i = 0; i < 64; i++) m[i] = next[i];
    }
    out[INDEX] = m[0] + m[9] + m[18] + m[27] + m[36] + m[45] + m[54] + m[63];
}

__constant__ char alphabet[65] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
// Base 64 for the low 24 bits of each word. The lanes of a warp want different letters.
__global__ void base64(const unsigned* in, unsigned* out, unsigned n) {
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        unsigned letters = 0;
        for (int k = 0; k < 4; k++) letters |= unsigned(alphabet[(in[i] >> 6 * k) % 64]) << 8 * k;
        out[i] = letters;
    }
}

// Each thread runs a random program of its own, so a warp takes every branch.
__global__ void interpret(const float* programs, float* out, unsigned length) {
    float top = 1, other = 0.5F;
    for (unsigned k = 0; k < length; k++) {
        const float word = programs[k * gridDim.x * blockDim.x + INDEX], before = top;
        switch (int(6 * word)) {
            case 0:
                top = atan2f(top, other);
                break;
            case 1:
                top = sqrtf(fabsf(top) + word);
                break;
            case 2:
                top = other / (1 + top * top);
                break;
            case 3:
                top = erff(top - other);
                break;
            case 4:
                top = cbrtf(top + word);
                break;
            default:
                top = 0.5F * (top + other) + word;
        }
        other = before;
    }
    out[INDEX] = top;
}

// A block sums the energy of all pairs in one cell. Most cells are sparse, and a few hold 400.
__global__ void cell_energies(const float* crowding, const float4* atoms, float* out) {
    const auto count = unsigned(12 / (crowding[blockIdx.x] + 0.03F));
    const float4* cell = atoms + blockIdx.x * 400;
    float energy = 0;
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
        for (unsigned j = 0; j < i; j++) {
            const float4 p = cell[i], q = cell[j];
            const float dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z;
            energy += p.w * q.w * rsqrtf(dx * dx + dy * dy + dz * dz + 1e-4F);
        }
    }
    out[INDEX] = energy;
}

}  // namespace fresh
