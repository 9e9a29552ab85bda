#include <doctest/doctest.h>

#include "attention.cuh"
#include "common/attention_job.cuh"

TEST_CASE("launch_attention is right for lengths on either side of a tile") {
    for (const int length : {1, 2, 63, 64, 65, 200}) {
        CAPTURE(length);
        const int heads = length < 64 ? 4 : 2;
        AttentionJob job(heads, length);
        launch_attention(job.q.gpu, job.k.gpu, job.v.gpu, job.out.gpu, heads, length);
        CHECK(job.is_right());
    }
}
