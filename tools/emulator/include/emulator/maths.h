// The device maths that <math.h> lacks. Results can differ from a GPU's in the last bits.
#pragma once

#include <math.h>

#include <type_traits>

template <class A, class B>
    requires std::is_arithmetic_v<std::common_type_t<A, B>> || std::is_enum_v<A>
constexpr std::common_type_t<A, B> min(A a, B b) {
    using T = std::common_type_t<A, B>;
    return T(b) < T(a) || isnan(double(a)) ? T(b) : T(a);
}
template <class A, class B>
    requires std::is_arithmetic_v<std::common_type_t<A, B>> || std::is_enum_v<A>
constexpr std::common_type_t<A, B> max(A a, B b) {
    using T = std::common_type_t<A, B>;
    return T(b) > T(a) || isnan(double(a)) ? T(b) : T(a);
}

// Templates, so that a C library or a program that has its own function of the name wins.
#define CUDA_EMULATOR_FUNCTION(signature, result) \
    template <class = void>                       \
    signature {                                   \
        return result;                            \
    }

CUDA_EMULATOR_FUNCTION(float rsqrtf(float x), 1.0f / sqrtf(x))
CUDA_EMULATOR_FUNCTION(double rsqrt(double x), 1.0 / sqrt(x))
CUDA_EMULATOR_FUNCTION(float sinpif(float x), float(sin(M_PI* x)))
CUDA_EMULATOR_FUNCTION(float cospif(float x), float(cos(M_PI* x)))
CUDA_EMULATOR_FUNCTION(double sinpi(double x), sin(M_PI* x))
CUDA_EMULATOR_FUNCTION(double cospi(double x), cos(M_PI* x))
CUDA_EMULATOR_FUNCTION(float normcdff(float x), float(erfc(-x / M_SQRT2) / 2))
CUDA_EMULATOR_FUNCTION(double normcdf(double x), erfc(-x / M_SQRT2) / 2)
CUDA_EMULATOR_FUNCTION(float norm3df(float x, float y, float z), hypotf(hypotf(x, y), z))
CUDA_EMULATOR_FUNCTION(float fdividef(float x, float y), x / y)
CUDA_EMULATOR_FUNCTION(float __fdividef(float x, float y), x / y)
CUDA_EMULATOR_FUNCTION(float __saturatef(float x), fminf(fmaxf(x, 0.0f), 1.0f))
CUDA_EMULATOR_FUNCTION(float __fadd_rn(float x, float y), x + y)
CUDA_EMULATOR_FUNCTION(float __fsub_rn(float x, float y), x - y)
CUDA_EMULATOR_FUNCTION(float __fmul_rn(float x, float y), (x * y))
CUDA_EMULATOR_FUNCTION(float __fdiv_rn(float x, float y), x / y)
CUDA_EMULATOR_FUNCTION(float __fmaf_rn(float x, float y, float z), fmaf(x, y, z))
CUDA_EMULATOR_FUNCTION(float __frcp_rn(float x), 1.0f / x)
CUDA_EMULATOR_FUNCTION(float __fsqrt_rn(float x), sqrtf(x))
CUDA_EMULATOR_FUNCTION(double __dadd_rn(double x, double y), x + y)
CUDA_EMULATOR_FUNCTION(double __dmul_rn(double x, double y), (x * y))
CUDA_EMULATOR_FUNCTION(int __float2int_rn(float x), int(rintf(x)))
CUDA_EMULATOR_FUNCTION(int __float2int_rz(float x), int(x))
CUDA_EMULATOR_FUNCTION(int __float2int_rd(float x), int(floorf(x)))
CUDA_EMULATOR_FUNCTION(int __float2int_ru(float x), int(ceilf(x)))
CUDA_EMULATOR_FUNCTION(float __int2float_rn(int x), float(x))
CUDA_EMULATOR_FUNCTION(int __float_as_int(float x), __builtin_bit_cast(int, x))
CUDA_EMULATOR_FUNCTION(unsigned __float_as_uint(float x), __builtin_bit_cast(unsigned, x))
CUDA_EMULATOR_FUNCTION(float __int_as_float(int x), __builtin_bit_cast(float, x))
CUDA_EMULATOR_FUNCTION(float __uint_as_float(unsigned x), __builtin_bit_cast(float, x))
CUDA_EMULATOR_FUNCTION(long long __double_as_longlong(double x), __builtin_bit_cast(long long, x))
CUDA_EMULATOR_FUNCTION(double __longlong_as_double(long long x), __builtin_bit_cast(double, x))
CUDA_EMULATOR_FUNCTION(int __mul24(int x, int y), (x * y))
CUDA_EMULATOR_FUNCTION(unsigned __umul24(unsigned x, unsigned y), (x * y))
CUDA_EMULATOR_FUNCTION(int __popc(unsigned x), __builtin_popcount(x))
CUDA_EMULATOR_FUNCTION(int __popcll(unsigned long long x), __builtin_popcountll(x))
CUDA_EMULATOR_FUNCTION(int __clz(int x), x == 0 ? 32 : __builtin_clz(x))
CUDA_EMULATOR_FUNCTION(int __ffs(int x), __builtin_ffs(x))
#undef CUDA_EMULATOR_FUNCTION

// glibc declares these names for itself but does not export them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf

// Cache hints change no result.
template <class T>
T __ldg(const T* address) {
    return *address;
}
template <class T>
void __stcs(T* address, std::type_identity_t<T> value) {
    *address = value;
}
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __stcg __stcs
#define __stwt __stcs
