// The arrays of c = a * transposed b in bf16, with float results, and the proof that c is right.
#pragma once

#include "common/matrices.cuh"

// The side of the smallest square that has n elements, and whose side is a multiple of 16.
inline int side_in_sixteens(size_t n) { return int(std::ceil(std::sqrt(double(n)) / 16)) * 16; }

struct GemmJob {
    static constexpr size_t a_period = 67, b_period = 71;

    // a is M x K, b is N x K, and c is M x N.
    GemmJob(size_t M, size_t N, size_t K)
        : a(repeating_rows<__nv_bfloat16>(M, K, a_period, 1, {-1, 1})),
          b(repeating_rows<__nv_bfloat16>(N, K, b_period, 2, {-1, 1})),
          c(std::vector<float>(M * N, NAN)),
          N(N),
          K(K),
          exact(a_period * b_period) {
        for (size_t row = 0; row < std::min(M, a_period); row++) {
            for (size_t col = 0; col < std::min(N, b_period); col++) {
                double& sum = exact[row * b_period + col];
                for (size_t k = 0; k < K; k++)
                    sum += double(float(a.host[row * K + k])) * float(b.host[col * K + k]);
            }
        }
    }

    // The products are exact. Each of the K additions may lose a float's last bit.
    bool is_right() {
        c.take();
        const auto expected = [&](size_t row, size_t col) {
            return exact[row % a_period * b_period + col % b_period];
        };
        return all_near("c", c.host, N, expected, {1e-6 * double(K), 0});
    }
    void verify() {
        if (!is_right()) std::exit(1);
    }

    MirrorOf<__nv_bfloat16> a, b;
    Mirror c;
    size_t N, K;
    std::vector<double> exact;
};
