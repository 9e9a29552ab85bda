#include "gemm.cuh"
#include "tests/lessons/gemm_checks.cuh"

TEST_CASE("launch_gemm is right for multiples of 16 that leave tiles partly empty") {
    check_shapes(launch_gemm, {{16, 16, 16}, {144, 48, 80}, {32, 272, 128}});
}
