// Each argument depends on the thread's number, 0, so that no compiler works the answer out itself.
#include <cuda_fp16.h>

#include <climits>

#include "fixture.cuh"

#define CHECK_VALUE(got, wanted) CHECK_THREADS(1, got, wanted)

TEST_CASE("integer intrinsics") {
    CHECK_VALUE(__mul24(t + (1 << 24), 3), 0);
    CHECK_VALUE(__mul24(t + (1 << 23), 3), -3 * (1 << 23));
    CHECK_VALUE(__umul24(t + 0x1800000, 3), 3 << 23);
    CHECK_VALUE(__mulhi(t - 0x40000000, 12), -3);
    CHECK_VALUE(__umulhi(t + 0x80000000, 12), 6);
    CHECK_VALUE(__mul64hi(t - (1LL << 62), 12), -3);
    CHECK_VALUE(__umul64hi(t + (1ULL << 63), 12), 6);
    CHECK_VALUE(__brev(t + 6), 0x60000000);
    CHECK_VALUE(__brevll(t + 6), 6LL << 60);
    CHECK_VALUE(100 * __clz(t) + __clzll(t + 1), 3263);
    CHECK_VALUE(100 * __ffs(t) + __ffsll(t + (1LL << 40)), 41);
    CHECK_VALUE(__byte_perm(t + 0x33221100, 0x77665544, 0x7240), 0x77224400);
    CHECK_VALUE(__funnelshift_l(t + 0xa0000000, 1, 36), 0x1a);
    CHECK_VALUE(__funnelshift_lc(t + 7, 1, 36), 7);
    CHECK_VALUE(__funnelshift_r(t + 0xa0, 1, 36), 0x1000000a);
    CHECK_VALUE(__funnelshift_rc(t + 7, 1, 36), 1);
    CHECK_VALUE(__fns(t + 0xaa, 2, 2), 5);
    CHECK_VALUE(__fns(t + 0xaa, 6, -2), 3);
    CHECK_VALUE(__fns(t + 0xaa, 0, 5), UINT_MAX);
    CHECK_VALUE(__rhadd(t + INT_MAX, INT_MAX - 1), INT_MAX);
    CHECK_VALUE(__uhadd(t + UINT_MAX, 2), 1U << 31);
    CHECK_VALUE(__sad(t - 3, 4, 10), 17);
    CHECK_VALUE(__dp4a(t + 0x01ff0203, 0x01020304, 100), 117);
    CHECK_VALUE(min(t - 1, 5U), 5);
    CHECK_VALUE(max(t + NAN, 2.0F), 2);
}

TEST_CASE("conversions stop at a type's ends") {
    CHECK_VALUE(__float2int_rn(t + 3e9F), INT_MAX);
    CHECK_VALUE(__float2int_rn(t + 2.5F), 2);
    CHECK_VALUE(__float2int_rd(t - 2.5F), -3);
    CHECK_VALUE(__float2int_rz(t + NAN), 0);
    CHECK_VALUE(__float2uint_rz(t - 1.0F), 0);
    CHECK_VALUE(__double2ll_ru(t - 1e30), LLONG_MIN);
    CHECK_VALUE(__double2hiint(__hiloint2double(t - 5, -7)), -5);
}

TEST_CASE("fast maths") {
    CHECK_VALUE(isnan(__powf(t - 2.0F, 2)), true);
    CHECK_VALUE(rintf(__powf(t + 2.0F, 10)), 1024);
    CHECK_VALUE(__fdividef(t + 1e38F, t + 1e38F), 0);
    CHECK_VALUE(sinpif(t + 1.0F) == 0 && cospi(t + 0.5) == 0 && cospif(t + 3.0F) == -1, true);
    CHECK_VALUE(rintf(1e4F * __sinf(t + 1.0F)), 8415);
    CHECK_VALUE(rintf(1e4F * __cosf(t - 2.0F)), -4161);
    CHECK_VALUE(__sinf(t + 1e8F) == 0, true);
}

static __device__ int bits(float value) { return __half_as_ushort(__float2half(value)); }

static __device__ float atomic_sum_of_halves(int t) {
    __shared__ half total;
    if (t == 0) total = __float2half(0);
    __syncthreads();
    FROM_SM_70(atomicAdd(&total, __float2half(0.5F)));
    __syncthreads();
    return __half2float(total);
}

TEST_CASE("floats of 16 bits") {
    CHECK_VALUE(bits(t + 1.0F), 0x3c00);
    CHECK_VALUE(bits(t - 0.1F), 0xae66);
    CHECK_VALUE(bits(t + 2049.0F), 0x6800);
    CHECK_VALUE(bits(t + 2051.0F), 0x6802);
    CHECK_VALUE(bits(t + 65519.0F), 0x7bff);
    CHECK_VALUE(bits(t + 65520.0F), 0x7c00);
    CHECK_VALUE(bits(t + 1e-7F), 2);
    CHECK_VALUE(bits(t + NAN), 0x7fff);
    CHECK_VALUE(__half_as_ushort(__float2half_rz(t + 2051.0F)), 0x6801);
    CHECK_VALUE(__half2float(__ushort_as_half(t + 3)) * 0x1p24F, 3);
    CHECK_VALUE(__half2int_rn(__int2half_rn(t + 2048) + __float2half(1)), 2048);
    CHECK_VALUE(__half2float(__hfma(half(t + 47.0F), half(47.0F), half(-2208.0F))), 1);
    CHECK_VALUE(__high2float(__floats2half2_rn(t, 3) * __float2half2_rn(-4)), -12);
    CHECK_VALUE(half(t + 1.0F) < hsqrt(half(2.0F)), true);
    CHECK_THREADS(32, __half2float(__shfl_xor_sync(~0U, __int2half_rn(t), 1)), t ^ 1);
    CHECK_FROM_SM_70(64, atomic_sum_of_halves(t), 32);
    CHECK(__half2float(__float2half(0.75F)) == 0.75F);
}

TEST_CASE("rounding follows the instruction") {
    CHECK_VALUE(__float_as_int(__fadd_ru(t + 1.0F, 1e-10F)), 0x3f800001);
    CHECK_VALUE(__float_as_int(__fdiv_rz(t + 1.0F, 3.0F)), 0x3eaaaaaa);
    CHECK_VALUE(__float_as_int(__fmul_rd(t - 0.1F, 0.1F)), int(0xbc23d70b));
    CHECK_VALUE(__float_as_int(__int2float_rz(t + INT_MAX)), 0x4effffff);
    CHECK_VALUE(__float_as_int(__double2float_ru(t + 1e300)), 0x7f800000);
    CHECK_VALUE(__float_as_int(__double2float_rd(t + 1e300)), 0x7f7fffff);
    CHECK_VALUE(__float_as_int(fminf(__int_as_float(t), -0.0F)), INT_MIN);
    CHECK_VALUE(roundf(t + 2.5F) - rintf(t + 2.5F), 1);
}

// 4097 squared is one more than a float holds.
TEST_CASE("a product and a sum are fused, unless told not to be") {
    CHECK_VALUE((t + 4097.0F) * (t + 4097.0F) - 16785408.0F, 1);
    CHECK_VALUE(__fmul_rn(t + 4097.0F, t + 4097.0F) - 16785408.0F, 0);
}

TEST_CASE("plain casts and integer arithmetic") {
    CHECK_VALUE(int(t + 1e10F), INT_MAX);
    CHECK_VALUE(unsigned(t - 5.0F), 0);
    CHECK_VALUE(__float2ll_rz(t + NAN), LLONG_MIN);
    CHECK_VALUE(__double2int_rz(t + double(NAN)), INT_MIN);
    CHECK_VALUE((t - 7) / (t + 2) * 10 + (t - 7) % (t + 2), -31);
    CHECK_VALUE((t - (1LL << 40)) / (t + 3), -(1LL << 40) / 3);
    CHECK_VALUE(short(t + 40000) >> (t + 3), -3192);
    CHECK_VALUE(((__int128_t(t - 1) << 40) * (t + (1LL << 40)) + t - 1) >> 64, -65537);
}
