// Kernels written without sight of the timing model, by which to judge it.
#pragma once

#include <cuda_fp16.h>

#include "kernels.cuh"

namespace fresh {

// Memory traffic.

__global__ void blend(const float2* from, const float2* to, const float2* share, float2* out) {
    const unsigned i = INDEX;
    const float2 p = from[i], q = to[i], t = share[i];
    out[i] = make_float2(p.x + t.x * (q.x - p.x), p.y + t.y * (q.y - p.y));
}

struct Account {
    char owner[44];
    float balance, limit, fees[6], rate;
};
__global__ void add_interest(Account* accounts, unsigned n) {
    if (INDEX < n) accounts[INDEX].balance *= 1 + accounts[INDEX].rate;
}

// Each thread climbs `layers` cells of one pillar.
__global__ void heat(const float* in, float* out, unsigned n, unsigned layers) {
    if (INDEX == 0 || ROW == 0 || INDEX >= n - 1 || ROW >= n - 1) return;
    const unsigned plane = n * n;
    unsigned i = (blockIdx.z * layers + 1) * plane + ROW * n + INDEX;
    float below = in[i - plane], here = in[i];
    for (unsigned z = 0; z < layers; z++, i += plane) {
        const float above = in[i + plane];
        const float around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above;
        out[i] = 0.4F * here + 0.1F * around;
        below = here;
        here = above;
    }
}

__device__ inline unsigned char mean_of(int p, int q, int r, int s) {
    return static_cast<unsigned char>((p + q + r + s + 2) / 4);
}
__global__ void halve_image(const uchar4* in, uchar4* out, unsigned width) {
    const uchar4* corner = in + 2 * ROW * width + 2 * INDEX;
    const uchar4 p = corner[0], q = corner[1], r = corner[width], s = corner[width + 1];
    out[ROW * (width / 2) + INDEX] =
        make_uchar4(mean_of(p.x, q.x, r.x, s.x), mean_of(p.y, q.y, r.y, s.y),
                    mean_of(p.z, q.z, r.z, s.z), 255);
}

__global__ void turn_image(const float* in, float* out, int n, float cosine, float sine) {
    const float middle = 0.5F * float(n), dx = float(INDEX) - middle, dy = float(ROW) - middle;
    const float u = middle + cosine * dx - sine * dy, v = middle + sine * dx + cosine * dy;
    float value = 0;
    if (u >= 0 && v >= 0 && u < float(n - 1) && v < float(n - 1)) {
        const float* corner = in + int(v) * n + int(u);
        const float s = u - floorf(u), t = v - floorf(v);
        value = (1 - t) * ((1 - s) * corner[0] + s * corner[1]) +
                t * ((1 - s) * corner[n] + s * corner[n + 1]);
    }
    out[ROW * n + INDEX] = value;
}

// Rows have 1 to 31 entries.
__global__ void sparse_rows(const float* values, const int* columns, const float* x, float* y) {
    const int row = int(INDEX), end = 16 * (row + 1) + columns[row + 1] % 16;
    float sum = 0;
    for (int k = 16 * row + columns[row] % 16; k < end; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}

// The nine diagonals of a grid that is `width` cells wide.
__global__ void banded(const float* diagonals, const float* x, float* y, int n, int width) {
    for (int row = int(INDEX); row < n; row += int(gridDim.x * blockDim.x)) {
        float sum = 0;
        for (int d = 0; d < 9; d++) {
            const int column = row + (d / 3 - 1) * width + d % 3 - 1;
            if (column >= 0 && column < n) sum += diagonals[d * n + row] * x[column];
        }
        y[row] = sum;
    }
}

// A record is three float4s, with a thread for each.
__global__ void reorder_records(const float4* in, const int* places, float4* out) {
    out[3 * places[INDEX / 3] + INDEX % 3] = in[INDEX];
}

// A slot is taken if its fraction is below `load`.
__global__ void probe(const float* table, const int* keys, unsigned* out, unsigned mask,
                      float load) {
    unsigned slot = unsigned(keys[INDEX]) * 2654435761U & mask;
    while (table[slot] < load) slot = (slot + 1) & mask;
    out[INDEX] = slot;
}

// Each row of blocks reads all the points, for another query.
__global__ void best_match(const float4* points, float* out, unsigned n) {
    const float4 q = points[blockIdx.y];
    float best = 0;
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        const float4 p = points[i];
        best = fmaxf(best, p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w);
    }
    out[blockIdx.y * gridDim.x * blockDim.x + INDEX] = best;
}

__global__ void interleave(const short* tracks, short* out, unsigned frames, unsigned channels) {
    for (unsigned c = 0; c < channels; c++) out[INDEX * channels + c] = tracks[c * frames + INDEX];
}

__global__ void running_totals(const float* __restrict__ in, float* __restrict__ out, int width,
                               int height) {
    float total = 0;
    for (int i = int(INDEX); i < width * height; i += width) {
        total += in[i];
        out[i] = total;
    }
}

// Machine learning.

__device__ inline float warp_sum(float value) {
    for (int lanes = 1; lanes < 32; lanes *= 2) value += __shfl_xor_sync(~0U, value, lanes);
    return value;
}

__device__ inline float warp_max(float value) {
    for (int lanes = 1; lanes < 32; lanes *= 2)
        value = fmaxf(value, __shfl_xor_sync(~0U, value, lanes));
    return value;
}

__device__ inline float block_sum(float value) {
    __shared__ float of_warp[32];
    value = warp_sum(value);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    float total = 0;
    for (unsigned warp = 0; warp < blockDim.x / 32; warp++) total += of_warp[warp];
    __syncthreads();
    return total;
}

__global__ void rms_norm(const half2* in, const float2* gain, half2* out, unsigned pairs) {
    in += blockIdx.x * pairs;
    out += blockIdx.x * pairs;
    float squares = 0;
    for (unsigned i = threadIdx.x; i < pairs; i += blockDim.x) {
        const float2 v = __half22float2(in[i]);
        squares += v.x * v.x + v.y * v.y;
    }
    const float scale = rsqrtf(block_sum(squares) / float(2 * pairs) + 1e-6F);
    for (unsigned i = threadIdx.x; i < pairs; i += blockDim.x) {
        const float2 v = __half22float2(in[i]), g = gain[i];
        out[i] = __floats2half2_rn(v.x * scale * g.x, v.y * scale * g.y);
    }
}

// A warp has a row. `d_gain` is followed by the gradient of the bias.
__global__ void layer_norm_backward(const float* d_out, const float* normed, const float* gain,
                                    const float* scales, float* d_in, float* d_gain, int n) {
    const int row = int(INDEX / 32), lane = int(threadIdx.x % 32);
    float mean = 0, slope = 0;
    for (int i = lane; i < n; i += 32) {
        const float d = d_out[row * n + i] * gain[i];
        mean += d;
        slope += d * normed[row * n + i];
    }
    mean = warp_sum(mean) / float(n);
    slope = warp_sum(slope) / float(n);
    for (int i = lane; i < n; i += 32) {
        const float d = d_out[row * n + i], v = normed[row * n + i];
        atomicAdd(&d_gain[i], d * v);
        atomicAdd(&d_gain[n + i], d);
        d_in[row * n + i] = (d * gain[i] - mean - v * slope) * scales[row];
    }
}

// A block has one channel of every image.
__global__ void batch_moments(const float* in, float2* out, unsigned images, unsigned pixels) {
    float sum = 0, squares = 0;
    for (unsigned image = 0; image < images; image++) {
        const float* plane = in + (image * gridDim.x + blockIdx.x) * pixels;
        for (unsigned i = threadIdx.x; i < pixels; i += blockDim.x) {
            sum += plane[i];
            squares += plane[i] * plane[i];
        }
    }
    const float share = 1 / float(images * pixels);
    const float mean = block_sum(sum) * share, power = block_sum(squares) * share;
    if (threadIdx.x == 0) out[blockIdx.x] = make_float2(mean, power - mean * mean);
}

// The loss and its gradient, for logits too small to overflow.
__global__ void cross_entropy(const float* logits, const int* labels, float* losses,
                              float* d_logits, int classes) {
    const int start = int(blockIdx.x) * classes, label = labels[blockIdx.x] % classes;
    float sum = 0;
    for (int i = int(threadIdx.x); i < classes; i += int(blockDim.x))
        sum += expf(logits[start + i]);
    sum = block_sum(sum);
    if (threadIdx.x == 0) losses[blockIdx.x] = logf(sum) - logits[start + label];
    for (int i = int(threadIdx.x); i < classes; i += int(blockDim.x))
        d_logits[start + i] = expf(logits[start + i]) / sum - (i == label ? 1.0F : 0.0F);
}

__global__ void lion(const half* gradients, float* momenta, float* masters, half* weights,
                     size_t n, float rate) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float g = __half2float(gradients[i]), m = momenta[i];
    const float next = masters[i] * (1 - 0.1F * rate) - copysignf(rate, 0.9F * m + 0.1F * g);
    momenta[i] = 0.99F * m + 0.01F * g;
    masters[i] = next;
    weights[i] = __float2half(next);
}

// Windows of 3 by 3 at steps of 2, over planes of `n` by `n`.
__global__ void max_pool(const float* in, float* out, int n) {
    const int side = n / 2, i = int(INDEX);
    const int x = i % side, y = i / side % side, plane = i / (side * side);
    float most = -INFINITY;
    for (int v = max(2 * y - 1, 0); v < min(2 * y + 2, n); v++) {
        for (int u = max(2 * x - 1, 0); u < min(2 * x + 2, n); u++)
            most = fmaxf(most, in[(plane * n + v) * n + u]);
    }
    out[i] = most;
}

// A warp's 128 values share a scale.
__global__ void quantise(const float4* in, char4* out, float* scales) {
    const float4 v = in[INDEX];
    const float own = fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), fabsf(v.w)));
    const float most = warp_max(own), steps = __fdividef(127, most + 1e-12F);
    const auto level = [=](float f) { return static_cast<signed char>(__float2int_rn(f * steps)); };
    out[INDEX] = make_char4(level(v.x), level(v.y), level(v.z), level(v.w));
    if (threadIdx.x % 32 == 0) scales[INDEX / 32] = most * (1.0F / 127);
}

// A word holds eight weights of 4 bits, and 16 words share a scale.
__global__ void nibble_product(const unsigned* matrix, const float* scales, const float* x,
                               float* y, unsigned words) {
    float sum = 0;
    for (unsigned k = threadIdx.x; k < words; k += 32) {
        const unsigned packed = matrix[ROW * words + k];
        float part = 0;
        for (unsigned j = 0; j < 8; j++)
            part += float(int((packed >> (4 * j)) & 15) - 8) * x[8 * k + j];
        sum += part * scales[(ROW * words + k) / 16];
    }
    sum = warp_sum(sum);
    if (threadIdx.x == 0) y[ROW] = sum;
}

// The weights have a row for each output. Blocks of 32 by 8 threads make tiles of 32 by 32.
__global__ void linear_relu(const float* in, const float* weights, const float* bias, float* out,
                            unsigned depth) {
    __shared__ float inputs[32][32], filters[32][33];
    const unsigned x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 32, left = blockIdx.x * 32;
    float sums[4] = {};
    for (unsigned base = 0; base < depth; base += 32) {
        for (unsigned r = y; r < 32; r += 8) {
            inputs[r][x] = in[(top + r) * depth + base + x];
            filters[r][x] = weights[(left + r) * depth + base + x];
        }
        __syncthreads();
        for (unsigned k = 0; k < 32; k++) {
            for (unsigned r = 0; r < 4; r++) sums[r] += inputs[4 * y + r][k] * filters[x][k];
        }
        __syncthreads();
    }
    for (unsigned r = 0; r < 4; r++)
        out[(top + 4 * y + r) * gridDim.x * 32 + INDEX] = fmaxf(sums[r] + bias[INDEX], 0);
}

// A block has one head of 64 dimensions, and each warp a `span` of its cached keys.
__global__ void decode_attention(const float2* queries, const half2* keys, const half2* values,
                                 float4* parts, unsigned span) {
    const unsigned lane = threadIdx.x % 32, first = INDEX / 32 * span;
    const float2 q = queries[blockIdx.x * 32 + lane];
    float top = -INFINITY, total = 0, even = 0, odd = 0;
    for (unsigned t = first; t < first + span; t++) {
        const float2 k = __half22float2(keys[t * 32 + lane]);
        const float2 v = __half22float2(values[t * 32 + lane]);
        const float score = 0.125F * warp_sum(q.x * k.x + q.y * k.y), higher = fmaxf(top, score);
        const float fade = __expf(top - higher), weight = __expf(score - higher);
        total = total * fade + weight;
        even = even * fade + weight * v.x;
        odd = odd * fade + weight * v.y;
        top = higher;
    }
    parts[INDEX] = make_float4(even, odd, top, total);
}

// Each thread picks the best `k` experts for one token.
__global__ void route(const float* scores, int* chosen, int experts, int k) {
    unsigned long long taken = 0;
    for (int rank = 0; rank < k; rank++) {
        float best = -INFINITY;
        int which = 0;
        for (int e = 0; e < experts; e++) {
            const float score = scores[INDEX * experts + e];
            if (((taken >> e) & 1) == 0 && score > best) {
                best = score;
                which = e;
            }
        }
        taken |= 1ULL << which;
        chosen[INDEX * k + rank] = which;
    }
}

// The mask has a bit for each value.
__global__ void dropout_add(const float* in, float* stream, unsigned* mask, unsigned seed,
                            float keep) {
    unsigned noise = (INDEX + seed) * 0x9E3779B1U;
    noise = (noise ^ (noise >> 16)) * 0x85EBCA6BU;
    noise ^= noise >> 13;
    const bool kept = float(noise >> 8) < keep * 0x1p24F;
    if (kept) stream[INDEX] += in[INDEX] * (1 / keep);
    const unsigned bits = __ballot_sync(~0U, kept);
    if (threadIdx.x % 32 == 0) mask[INDEX / 32] = bits;
}

// What the compiler decides.

// The literals are doubles.
__global__ void spring(const float* in, float* out, int steps) {
    float place = in[INDEX], speed = 0;
    for (int k = 0; k < steps; k++) {
        speed = 0.995 * speed - 0.04 * place;
        place += 0.01 * speed;
    }
    out[INDEX] = place;
}

__global__ void great_circle(const float2* places, double* out, double north, double east) {
    const double latitude = 3.0 * places[INDEX].x - 1.5, longitude = 6.0 * places[INDEX].y - 3;
    const double up = sin((latitude - north) / 2), across = sin((longitude - east) / 2);
    out[INDEX] = 2 * 6371 * asin(sqrt(up * up + cos(latitude) * cos(north) * across * across));
}

__global__ void likelihood(const float* samples, float* out, int n) {
    const float shape = 1 + 4 * samples[INDEX];
    float sum = 0;
    for (int k = 0; k < n; k++) {
        const float v = samples[k];
        sum += log1pf(powf(v, shape)) + erfcf(v * shape) * atan2f(v, shape);
    }
    out[INDEX] = sum;
}

__global__ void digit_sums(const int* in, unsigned* out, unsigned long long base) {
    unsigned sum = 0;
    for (auto rest = unsigned(in[INDEX]) * 0x9E3779B97F4A7C15ULL; rest != 0; rest /= base)
        sum += unsigned(rest % base);
    out[INDEX] = sum;
}

__global__ void least_factor(int* out, int first_odd) {
    const int n = first_odd + 2 * int(INDEX);
    int factor = 3;
    while (factor * factor <= n && n % factor != 0) factor += 2;
    out[INDEX] = factor * factor <= n ? factor : n;
}

// Compares each run of `length` letters, at most 40, with the first.
__global__ void edit_distance(const int* text, int* out, int length) {
    int row[41];
    for (int j = 0; j <= length; j++) row[j] = j;
    for (int i = 0; i < length; i++) {
        const int letter = text[INDEX + i] & 3;
        int diagonal = row[0];
        row[0] = i + 1;
        for (int j = 1; j <= length; j++) {
            const int swapped = diagonal + int(letter != (text[j - 1] & 3));
            diagonal = row[j];
            row[j] = min(swapped, min(row[j], row[j - 1]) + 1);
        }
    }
    out[INDEX] = row[length];
}

// The Lorenz 96 system: 40 variables, under a limit of 32 registers.
__global__ void __launch_bounds__(512, 4) weather(const float* in, float* out, int steps) {
    constexpr int n = 40;
    const unsigned threads = gridDim.x * blockDim.x;
    float now[n], change[n];
    for (int i = 0; i < n; i++) now[i] = in[i * threads + INDEX];
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < n; i++)
            change[i] = (now[(i + 1) % n] - now[(i + n - 2) % n]) * now[(i + n - 1) % n] - now[i];
        for (int i = 0; i < n; i++) now[i] += 0.005F * (change[i] + 8);
    }
    for (int i = 0; i < n; i++) out[i * threads + INDEX] = now[i];
}

// A chain of 24 filters with three values each, under a limit of 64 registers.
__global__ void __launch_bounds__(128, 8) equaliser(const float* in, float* out, unsigned samples) {
    constexpr unsigned stages = 24;
    const unsigned channels = gridDim.x * blockDim.x;
    float tuning[stages], low[stages] = {}, band[stages] = {};
    for (unsigned s = 0; s < stages; s++) tuning[s] = 0.5F * in[s * channels + INDEX];
    for (unsigned t = 0; t < samples; t++) {
        float signal = in[t * channels + INDEX];
        for (unsigned s = 0; s < stages; s++) {
            low[s] += tuning[s] * band[s];
            band[s] += tuning[s] * (signal - low[s] - band[s]);
            signal -= 0.25F * band[s];
        }
        out[t * channels + INDEX] = signal;
    }
}

// Each thread keeps a whole matrix in registers.
__global__ void determinants(const float* in, float* out, unsigned pitch) {
    constexpr int n = 12;
    float m[n][n], product = 1;
#pragma unroll
    for (int i = 0; i < n * n; i++) m[i / n][i % n] = in[i * pitch + INDEX];
#pragma unroll
    for (int k = 0; k < n; k++) m[k][k] += n;
#pragma unroll
    for (int k = 0; k < n; k++) {
        product *= m[k][k];
        const float inverse = 1 / m[k][k];
#pragma unroll
        for (int i = k + 1; i < n; i++) {
#pragma unroll
            for (int j = k + 1; j < n; j++) m[i][j] -= m[i][k] * inverse * m[k][j];
        }
    }
    out[INDEX] = product;
}

// CRC-32, four bits at a time.
__constant__ unsigned crc_steps[16] = {0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC,
                                       0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
                                       0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
                                       0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C};
__global__ void checksums(const int* in, unsigned* out, unsigned n) {
    unsigned crc = ~0U;
    for (unsigned i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        crc ^= unsigned(in[i]);
        for (int k = 0; k < 8; k++) crc = (crc >> 4) ^ crc_steps[crc & 15];
    }
    out[INDEX] = ~crc;
}

// Each lane runs a program of its own.
__global__ void interpret(const int* programs, const float* in, float* out, unsigned length) {
    float v = in[INDEX];
    for (unsigned k = 0; k < length; k++) {
        switch (programs[k * gridDim.x * blockDim.x + INDEX] % 6) {
            case 0: v = sqrtf(v + 1); break;
            case 1: v = 1 / (v + 2); break;
            case 2: v = logf(v + 2); break;
            case 3: v = expf(-v); break;
            case 4: v = cbrtf(v + 3); break;
            default: v = 0.5F * v + 0.25F;
        }
    }
    out[INDEX] = v;
}

// A block has a cluster, and their sizes follow Zipf's law.
__global__ void densities(const float* points, const int* ranks, float* out, int largest) {
    const int size = largest / (1 + ranks[blockIdx.x] % 300);
    const float* cluster = points + blockIdx.x * 1024;
    const float own = float(threadIdx.x) / float(blockDim.x);
    float sum = 0;
    for (int k = 0; k < size; k++) sum += 1 / (1 + 50 * (cluster[k] - own) * (cluster[k] - own));
    out[INDEX] = sum;
}

}  // namespace fresh
