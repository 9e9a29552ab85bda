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
    auto* b_ints = reinterpret_cast<int*>(b);
    auto* b_words = reinterpret_cast<unsigned*>(b);

#define FRESH(name, ...) measure("fresh-" name, [&] { fresh::__VA_ARGS__; })
    FRESH("memory-heat-columns", heat_columns<<<dim3(11, 85), dim3(32, 4)>>>(a, b, 340, 100));
    FRESH("memory-relax-red", relax_red<<<dim3(12, 1400), dim3(128, 2)>>>(b, 3072));
    FRESH("memory-mesh-areas",
          mesh_areas<<<4096, 128>>>(reinterpret_cast<const int4*>(shuffled),
                                    reinterpret_cast<fresh::Node*>(a), b_doubles));
    FRESH("memory-two-sweeps", two_sweeps<<<625, 96>>>(x2, a, b, 160, 60'000));
    FRESH("memory-turn-image", turn_image<<<dim3(75, 300), dim3(32, 8)>>>(a, b, 2400, 0.6F, 0.8F));
    FRESH("memory-bloom-insert", bloom_insert<<<800, 256>>>(shuffled, b_words, 1'800'000, 26));
    FRESH("memory-fill-ghosts", fill_ghosts<<<820, dim3(32, 8)>>>(b, 34));
    FRESH("memory-split-channels",
          split_channels<<<7500, 512>>>(reinterpret_cast<short*>(a), b, 3'840'000, 6));
    FRESH("memory-sparse-band",
          sparse_band<<<2800, 192>>>(a_doubles, shuffled, a_doubles + 12 * mi, b_doubles, 8192));
    FRESH("memory-city-blocks", city_blocks<<<dim3(64, 64), dim3(16, 16)>>>(x4, a4, b, 18));
    FRESH("memory-combine-slopes",
          combine_slopes<<<1320, 384>>>(a_doubles, b_doubles, b + 16 * mi, 3'500'000));
    FRESH("memory-place-records", place_records<<<16384, 384>>>(a4, shuffled, b4));

    FRESH("ml-rms-backward", rms_backward<<<264, 256>>>(x, x + mi / 4, x, b, a, 6000));
    FRESH("ml-batch-moments", batch_moments<<<1024, 128>>>(a_pairs, b4, 48 * 56 * 56));
    FRESH("ml-smoothed-loss", smoothed_loss<<<80, 1024>>>(x, shuffled, b_halves, a, 50'257));
    FRESH("ml-lion", lion<<<9000, 512>>>(a2, b2, a_pairs + 16 * mi, b_pairs + 16 * mi, 1e-4F));
    FRESH("ml-max-pool", max_pool<<<dim3(1536, 14), dim3(56, 4)>>>(a_halves, b_halves, 113));
    FRESH("ml-quantise-groups",
          quantise_groups<<<22016, 256>>>(a4, reinterpret_cast<char4*>(b), b_halves + 32 * mi));
    FRESH("ml-linear-halves",
          linear_halves<<<dim3(24, 12), dim3(16, 16)>>>(a_pairs, a_pairs + mi, b_halves, 384));
    FRESH("ml-paged-attention", paged_attention<<<192, 128>>>(x2, a_pairs, shuffled, b2, 20));
    FRESH("ml-route-tokens", route_tokens<<<256, 256>>>(x, b_ints, a, 60));
    FRESH("ml-selective-scan",
          selective_scan<<<dim3(24, 8), 64>>>(x2, x + 3 * mi, x2 + mi, b_halves, 160));
    FRESH("ml-unfold", unfold<<<4096, 256>>>(a_halves, b_halves, 64));
    FRESH("ml-nucleus", nucleus<<<400, 512>>>(x, b, 230));

    FRESH("compiler-oscillators-doubles", oscillators<<<500, 192>>>(x2, b2, 250));
    FRESH("compiler-track-lengths", track_lengths<<<180, 128>>>(x2, b_doubles, 40));
    FRESH("compiler-likelihood", likelihood<<<210, 64>>>(x2, x2 + mi, b, 52));
    FRESH("compiler-halton", halton<<<dim3(40, 4), 128>>>(b, 300'000));
    FRESH("compiler-trial-division", trial_division<<<200, 160>>>(shuffled, b_words, 240));
    FRESH("compiler-edit-distance", edit_distance<<<400, 64>>>(shuffled, b_ints, 30));
    FRESH("compiler-spill-weather-ring", weather_ring<<<64, 1024>>>(x, b, 8));
    FRESH("compiler-spill-resonators", resonators<<<512, 128>>>(x, b, 2'400'000));
    FRESH("compiler-square-chains", square_chains<<<1100, 96>>>(x, b, 6));
    FRESH("compiler-base64",
          base64<<<1000, 256>>>(reinterpret_cast<const unsigned*>(x), b_words, 2'500'000));
    FRESH("compiler-interpret", interpret<<<150, 128>>>(x, b, 90));
    FRESH("compiler-cell-energies", cell_energies<<<1800, 64>>>(x + 3 * mi, x4, b));
#undef FRESH
}
