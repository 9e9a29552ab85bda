#include <doctest/doctest.h>

#include "attention.cuh"
#include "common/attention_job.cuh"

TEST_CASE("launch_attention is right for lengths on either side of a tile") {
    for (const int length : {1, 2, 64, 65, 127, 128, 129, 300}) {
        CAPTURE(length);
        const int heads = length < 64 ? 4 : 2;
        AttentionJob job(heads, length);
        launch_attention(job.q.gpu, job.k.gpu, job.v.gpu, job.out.gpu, heads, length);
        CHECK(job.is_right());
    }
}

TEST_CASE("a head's last tile takes nothing from the next head") {
    constexpr int length = 10;
    AttentionJob job(1, length);
    // Even a weight of 0 would turn an infinite value into NaN.
    const auto with_second_head = [](std::vector<bf16> values) {
        values.resize(2 * values.size(), bf16(INFINITY));
        return values;
    };
    const MirrorOf<bf16> v(with_second_head(job.v.host)), k(with_second_head(job.k.host));
    const MirrorOf<bf16> q(with_second_head(job.q.host)), out(with_second_head(job.out.host));
    launch_attention(q.gpu, k.gpu, v.gpu, out.gpu, 2, length);
    CUDA_CHECK(
        cudaMemcpy(job.out.gpu, out.gpu, sizeof(bf16) * length * D, cudaMemcpyDeviceToDevice));
    CHECK(job.is_right());
}
