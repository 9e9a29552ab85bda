#include "gemm.cuh"
#include "tests/lessons/gemm_checks.cuh"

TEST_CASE("launch_gemm is right for any M and N, with fewer steps than stages and with more") {
    check_shapes(launch_gemm, {{1, 1, 8}, {131, 35, 72}, {7, 258, 128}, {40, 260, 584}});
}
