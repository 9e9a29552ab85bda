// Checks of a softmax, at lengths on either side of a pack, a warp, a block and each kernel's
// limit.
#pragma once

#include <doctest/doctest.h>

#include "common/softmax_job.cuh"

void check_softmax(const auto& launch) {
    for (const int columns : {1, 7, 8, 33, 256, 264, 1001, 4096, 4104, 32768, 32776}) {
        CAPTURE(columns);
        const int rows = columns < 2000 ? 11 : 2;
        SoftmaxJob<__nv_bfloat16> job(rows, columns);
        launch(job.in.gpu, job.out.gpu, rows, columns);
        CHECK(job.is_right());
    }

    // The input starts 2 bytes past a multiple of 16.
    SoftmaxJob<__nv_bfloat16> job(2, 64);
    std::vector<__nv_bfloat16> shifted = job.in.host;
    shifted.insert(shifted.begin(), __nv_bfloat16(0.0F));
    const MirrorOf<__nv_bfloat16> in(shifted);
    launch(in.gpu + 1, job.out.gpu, 2, 64);
    CHECK(job.is_right());
}
