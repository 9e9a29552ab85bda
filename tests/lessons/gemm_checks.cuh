// Checks of a GEMM on tensor cores.
#pragma once

#include <doctest/doctest.h>

#include <array>

#include "common/gemm_job.cuh"

// Each shape is M, N and K.
void check_shapes(const auto& launch, std::initializer_list<std::array<int, 3>> shapes) {
    for (const auto& shape : shapes) {
        const int M = shape[0], N = shape[1], K = shape[2];
        CAPTURE(M);
        GemmJob job(M, N, K);
        launch({job.a.gpu, M, K}, {job.b.gpu, N, K}, {job.c.gpu, M, N});
        CHECK(job.is_right());
    }
}
