// The launches of the kernels in fresh.cuh.
#pragma once

#include "fresh.cuh"

// `x` starts with 4 Mi fractions, and `shuffled` is a permutation of 2 Mi. `a` and `b` hold 32 Mi
// floats of any value, so no branch or address depends on them.
void fresh_cases(const auto& measure, const float* x, float* a, float* b, const int* shuffled) {
    constexpr size_t mi = 1 << 20;
    const auto* x2 = reinterpret_cast<const float2*>(x);
    const auto* x4 = reinterpret_cast<const float4*>(x);
    auto *a2 = reinterpret_cast<float2*>(a), *b2 = reinterpret_cast<float2*>(b);
    auto *a4 = reinterpret_cast<float4*>(a), *b4 = reinterpret_cast<float4*>(b);
    auto *a_halves = reinterpret_cast<half*>(a), *b_halves = reinterpret_cast<half*>(b);
    auto *a_pairs = reinterpret_cast<half2*>(a), *b_pairs = reinterpret_cast<half2*>(b);
    auto *a_doubles = reinterpret_cast<double*>(a), *b_doubles = reinterpret_cast<double*>(b);
    auto *a_ints = reinterpret_cast<int*>(a), *b_ints = reinterpret_cast<int*>(b);
    auto* b_words = reinterpret_cast<unsigned*>(b);

#define FRESH(name, ...) measure("fresh-" name, [&] { fresh::__VA_ARGS__; })
    FRESH("memory-electric-field", electric_field<<<dim3(47, 500), dim3(64, 4)>>>(
                                       b, a, a + 8 * mi, a + 16 * mi, 3000, 2000));
    FRESH("memory-stream-lattice", stream_lattice<<<dim3(12, 1400), 160>>>(a, b, 1920, 1400));
    FRESH("memory-debayer",
          debayer<<<dim3(94, 250), dim3(32, 8)>>>(reinterpret_cast<unsigned short*>(a),
                                                  reinterpret_cast<unsigned short*>(b), 3008));
    FRESH("memory-descend-trees", descend_trees<<<dim3(512, 6), 256>>>(x, x + mi, b_words, 19));
    FRESH("memory-reverse-bits", reverse_bits<<<dim3(512, 24), 512>>>(a2, b2, 18));
    FRESH("memory-deposit", deposit<<<7000, 192>>>(x2, b, 1500));
    FRESH("memory-sparse-tiles", sparse_tiles<<<4096, 128>>>(a4, shuffled, x4, b, 11));
    FRESH("memory-split-trades",
          split_trades<<<924, 256>>>(reinterpret_cast<fresh::Trade*>(a),
                                     reinterpret_cast<long long*>(b), b_doubles + 4 * mi,
                                     b_ints + 16 * mi, 2'800'000));
    FRESH("memory-cut-patches", cut_patches<<<14000, dim3(24, 8)>>>(a, x2, b, 5600));
    FRESH("memory-order-pairs", order_pairs<<<12288, 384>>>(b, 4));
    FRESH("memory-revenue", revenue<<<660, 320>>>(x, a_doubles, a_doubles + 4 * mi,
                                                  a_ints + 16 * mi, b_doubles, 4'000'000, 0.85F));
    FRESH("memory-dilate-down", dilate_down<<<dim3(4, 1500), 128>>>(a4, b4, 512, 25));

    FRESH("ml-group-norm", group_norm<<<dim3(32, 10), 512>>>(a4, x2, b4, 10, 1024));
    FRESH("ml-softmax-backward", softmax_backward<<<dim3(1, 1536), dim3(32, 8)>>>(
                                     a_halves, a_halves + 32 * mi, b_halves, 1024));
    FRESH("ml-swiglu-backward", swiglu_backward<<<dim3(11, 2048), 256>>>(a, a + 16 * mi, b, 2730));
    FRESH("ml-embedding-backward", embedding_backward<<<8192, 192>>>(a, x, b, 32'000, 768));
    FRESH("ml-adafactor", adafactor<<<3072, 256>>>(b, a_halves, x, x + mi, 4096, 1e-3F));
    FRESH("ml-depthwise",
          depthwise<<<dim3(14, 56, 8), dim3(96, 4)>>>(a_pairs, a_pairs + 16 * mi, b_pairs, 56));
    FRESH("ml-weight-gradient",
          weight_gradient<<<dim3(4, 8, 16), dim3(16, 8)>>>(x4, x4 + mi / 2, b, 64, 256));
    FRESH("ml-window-attention", window_attention<<<576, 256>>>(x, x + 3 * mi, b));
    FRESH("ml-gumbel-sample", gumbel_sample<<<32, 512>>>(x, b_words, 128'256, 1.25F));
    FRESH("ml-focal-loss", focal_loss<<<240, 256>>>(x, shuffled, b, 3'200'000));
    FRESH("ml-average-pool", average_pool<<<16384, 128>>>(a, b_halves, 49));
    FRESH("ml-dequantise",
          dequantise<<<6144, 256>>>(reinterpret_cast<const unsigned char*>(x), x, a, b_pairs));

    FRESH("compiler-linear-light-doubles", linear_light<<<264, 256>>>(x, b, 1280 * 1024));
    FRESH("compiler-kepler", kepler<<<3600, 96>>>(x2, b_doubles));
    FRESH("compiler-synthesise", synthesise<<<125, 128>>>(x2, b, 140, 12));
    FRESH("compiler-josephus", josephus<<<300, 64>>>(shuffled, b_ints, 800));
    FRESH("compiler-whole-roots", whole_roots<<<1200, 256>>>(shuffled, b_words));
    FRESH("compiler-deal", deal<<<1400, 160>>>(shuffled, b_ints));
    FRESH("compiler-spill-stretch-keys",
          stretch_keys<<<132, 512>>>(shuffled, reinterpret_cast<size_t*>(b), 20));
    FRESH("compiler-spill-rank-value", rank_value<<<100, 256>>>(x, b, 72));
    FRESH("compiler-normal-equations", normal_equations<<<450, 128>>>(x, b, 40));
    FRESH("compiler-cast-rays", cast_rays<<<dim3(16, 16), dim3(16, 16)>>>(x, b, 256, 64));
    FRESH("compiler-neutrons", neutrons<<<320, 128>>>(shuffled, b, 8));
    FRESH("compiler-price-options", price_options<<<600, 128>>>(x2, b));
#undef FRESH
}
