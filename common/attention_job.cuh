// The arrays of causal attention with heads of 64, and the proof that its result is right.
#pragma once

#include "common/matrices.cuh"

struct AttentionJob {
    static constexpr size_t D = 64, period = 3;  // It is whole heads that repeat.

    AttentionJob(size_t heads, size_t length)
        : q(repeating_rows<__nv_bfloat16>(heads, length * D, period, 1, {-3, 3})),
          k(repeating_rows<__nv_bfloat16>(heads, length * D, period, 2, {-3, 3})),
          v(repeating_rows<__nv_bfloat16>(heads, length * D, period, 3, {-1, 1})),
          out(std::vector<__nv_bfloat16>(heads * length * D, __nv_bfloat16(NAN))),
          length(length),
          exact(std::min(heads, period) * length * D) {
#pragma omp parallel for
        for (size_t row = 0; row < exact.size() / D; row++) work_out(row);
    }

    // A result is a weighted mean of values from -1 to 1. Rounding the weights to bf16 may cost 1
    // part in 256 of that range, and rounding the result as much of its own size.
    bool is_right() {
        out.take();
        const auto expected = [&](size_t row, size_t d) {
            return exact[row % (period * length) * D + d];
        };
        return all_near("out", out.host, D, expected, {1.0 / 256, 1.0 / 256});
    }
    void verify() {
        if (!is_right()) std::exit(1);
    }

    MirrorOf<__nv_bfloat16> q, k, v, out;  // Each is heads x length x D.
    size_t length;
    std::vector<double> exact;

private:
    // Rows are counted through all heads.
    void work_out(size_t row) {
        double* result = &exact[row * D];
        double sum = 0;
        for (size_t key = row - row % length; key <= row; key++) {
            double dot = 0;
            for (size_t d = 0; d < D; d++)
                dot += double(float(q.host[row * D + d])) * float(k.host[key * D + d]);
            const double weight = std::exp(dot / std::sqrt(double(D)));
            sum += weight;
            for (size_t d = 0; d < D; d++) result[d] += weight * float(v.host[key * D + d]);
        }
        for (size_t d = 0; d < D; d++) result[d] /= sum;
    }
};
