// The launches of the kernels in fresh.cuh.
#pragma once

#include "fresh.cuh"

// `x` starts with 4 Mi fractions, and `shuffled` is a permutation of 2 Mi. `a` and `b` hold 32 Mi
// floats of any value, so no branch or address depends on them.
void fresh_cases(const auto& measure, const float* x, float* a, float* b, const int* shuffled) {
    constexpr unsigned mi = 1 << 20;
    const auto* x2 = reinterpret_cast<const float2*>(x);
    const auto* x4 = reinterpret_cast<const float4*>(x);
    auto *a2 = reinterpret_cast<float2*>(a), *b2 = reinterpret_cast<float2*>(b);
    auto *a4 = reinterpret_cast<float4*>(a), *b4 = reinterpret_cast<float4*>(b);
    auto *a_pairs = reinterpret_cast<half2*>(a), *b_pairs = reinterpret_cast<half2*>(b);
    auto *a_words = reinterpret_cast<unsigned*>(a), *b_words = reinterpret_cast<unsigned*>(b);
    auto* b_ints = reinterpret_cast<int*>(b);
    float *a_upper = a + size_t{16} * mi, *b_upper = b + size_t{16} * mi;

#define FRESH(name, ...) measure("fresh-" name, [&] { fresh::__VA_ARGS__; })
    FRESH("memory-blend", blend<<<10240, 384>>>(a2, a2 + 4 * mi, a2 + 8 * mi, b2));
    FRESH("memory-accounts",
          add_interest<<<11719, 128>>>(reinterpret_cast<fresh::Account*>(a), 1'500'000));
    FRESH("memory-heat", heat<<<dim3(5, 80, 4), dim3(64, 4)>>>(a, b, 320, 30));
    FRESH("memory-halve-image",
          halve_image<<<dim3(60, 270), dim3(32, 8)>>>(reinterpret_cast<uchar4*>(a),
                                                      reinterpret_cast<uchar4*>(b), 3840));
    FRESH("memory-turn-image",
          turn_image<<<dim3(160, 160), dim3(16, 16)>>>(a, b, 2560, 0.6F, 0.8F));
    FRESH("memory-sparse-rows", sparse_rows<<<1023, 128>>>(a, shuffled, x, b));
    FRESH("memory-banded", banded<<<792, 512>>>(a, x, b, 2'250'000, 1500));
    FRESH("memory-reorder-records", reorder_records<<<32768, 192>>>(a4, shuffled, b4));
    FRESH("memory-probe", probe<<<8192, 256>>>(x, shuffled, b_words, 4 * mi - 1, 0.6F));
    FRESH("memory-best-match", best_match<<<dim3(128, 14), 256>>>(x4, b, mi));
    FRESH("memory-interleave", interleave<<<4096, 512>>>(reinterpret_cast<short*>(a),
                                                         reinterpret_cast<short*>(b), 2 * mi, 6));
    FRESH("memory-running-totals", running_totals<<<300, 64>>>(a, b, 19200, 480));

    FRESH("ml-rms-norm", rms_norm<<<6144, 128>>>(a_pairs, x2, b_pairs, 1280));
    FRESH("ml-layer-norm-backward",
          layer_norm_backward<<<1024, 128>>>(a, x, x + 3 * mi, x + 3 * mi + 768, b, b_upper, 768));
    FRESH("ml-batch-moments", batch_moments<<<192, 512>>>(a, b2, 32, 56 * 56));
    FRESH("ml-cross-entropy", cross_entropy<<<80, 1024>>>(x, shuffled, a, b, 50'257));
    FRESH("ml-lion", lion<<<13672, 512>>>(reinterpret_cast<half*>(a), a_upper, b,
                                          reinterpret_cast<half*>(b_upper), 7'000'000, 1e-4F));
    FRESH("ml-max-pool", max_pool<<<6272, 256>>>(a, b, 112));
    FRESH("ml-quantise", quantise<<<16384, 256>>>(a4, reinterpret_cast<char4*>(b), b_upper));
    FRESH("ml-nibble-product",
          nibble_product<<<dim3(1, 2752), dim3(32, 4)>>>(a_words, x + mi, x, b, 512));
    FRESH("ml-linear-relu",
          linear_relu<<<dim3(24, 12), dim3(32, 8)>>>(x, x + mi, x + 2 * mi, b, 576));
    FRESH("ml-decode-attention",
          decode_attention<<<256, 256>>>(x2, a_pairs, a_pairs + 16 * mi, b4, 96));
    FRESH("ml-route", route<<<256, 128>>>(x, b_ints, 64, 4));
    FRESH("ml-dropout", dropout_add<<<8192, 1024>>>(a, b, a_words + 16 * mi, 1337, 0.9F));

    FRESH("compiler-spring-doubles", spring<<<1024, 256>>>(x, b, 150));
    FRESH("compiler-great-circle",
          great_circle<<<10240, 128>>>(x2, reinterpret_cast<double*>(b), 0.9, 0.2));
    FRESH("compiler-likelihood", likelihood<<<100, 96>>>(x, b, 200));
    FRESH("compiler-digit-sums", digit_sums<<<1536, 256>>>(shuffled, b_words, 10));
    FRESH("compiler-least-factor", least_factor<<<400, 64>>>(b_ints, 2'000'001));
    FRESH("compiler-edit-distance", edit_distance<<<256, 128>>>(shuffled, b_ints, 32));
    FRESH("compiler-spill-weather", weather<<<198, 512>>>(x, b, 8));
    FRESH("compiler-spill-equaliser", equaliser<<<512, 128>>>(x, b, 48));
    FRESH("compiler-determinants", determinants<<<2048, 128>>>(x, b, 24'576));
    FRESH("compiler-checksums", checksums<<<512, 256>>>(shuffled, b_words, mi));
    FRESH("compiler-interpret", interpret<<<200, 160>>>(shuffled, x, b, 64));
    FRESH("compiler-densities", densities<<<2400, 128>>>(x, shuffled, b, 2000));
#undef FRESH
}
