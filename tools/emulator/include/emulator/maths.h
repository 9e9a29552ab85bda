// The device maths that <math.h> lacks. Results can differ from a GPU's in the last bits.
#pragma once

#include <math.h>

#include <limits>

#include "element.h"

namespace cuda_emulator {

// Exact at every multiple of a half.
inline double sin_pi(double x) {
    const double near = remainder(x, 2);
    return sin(M_PI * (fabs(near) > 0.5 ? copysign(1, near) - near : near));
}
inline double cos_pi(double x) { return sin_pi(0.5 - fabs(remainder(x, 2))); }

// A GPU's conversion of a whole number: it stops at the type's ends, and NaN gives 0.
template <class T>
T saturated(double x) {
    constexpr T low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
    return x != x ? 0 : x <= double(low) ? low : x >= double(high) ? high : T(x);
}

// The fast sine and cosine first turn their angle into turns, in a float.
inline double half_turns(float x) { return 2.0 * (x * float(M_1_PI / 2)); }
inline float fast_sin(float x) { return float(sin_pi(half_turns(x))); }
inline float fast_cos(float x) { return float(cos_pi(half_turns(x))); }
inline float fast_tan(float x) { return fast_sin(x) / fast_cos(x); }
inline float fast_pow(float x, float y) { return x < 0 ? NAN : exp2f(y * log2f(x)); }
inline void fast_sincos(float x, float* sine, float* cosine) {
    *sine = fast_sin(x);
    *cosine = fast_cos(x);
}

}  // namespace cuda_emulator

#define CUDA_EMULATOR_MATHS(T, f)                                                   \
    CUDA_EMULATOR_FUNCTION(T rsqrt##f(T x), 1 / sqrt##f(x))                         \
    CUDA_EMULATOR_FUNCTION(T rcbrt##f(T x), 1 / cbrt##f(x))                         \
    CUDA_EMULATOR_FUNCTION(T rhypot##f(T x, T y), 1 / hypot##f(x, y))               \
    CUDA_EMULATOR_FUNCTION(T sinpi##f(T x), cuda_emulator::sin_pi(x))               \
    CUDA_EMULATOR_FUNCTION(T cospi##f(T x), cuda_emulator::cos_pi(x))               \
    CUDA_EMULATOR_FUNCTION(void sincospi##f(T x, T* s, T* c),                       \
                           void((*s = sinpi##f(x), *c = cospi##f(x))))              \
    CUDA_EMULATOR_FUNCTION(T normcdf##f(T x), erfc(-x / M_SQRT2) / 2)               \
    CUDA_EMULATOR_FUNCTION(T norm3d##f(T x, T y, T z), hypot##f(hypot##f(x, y), z)) \
    CUDA_EMULATOR_FUNCTION(T rnorm3d##f(T x, T y, T z), 1 / norm3d##f(x, y, z))
CUDA_EMULATOR_MATHS(float, f)
CUDA_EMULATOR_MATHS(double, )

#define CUDA_EMULATOR_ROUNDED(T, f)                            \
    CUDA_EMULATOR_FUNCTION(T __##f##add_rn(T x, T y), x + y)   \
    CUDA_EMULATOR_FUNCTION(T __##f##sub_rn(T x, T y), x - y)   \
    CUDA_EMULATOR_FUNCTION(T __##f##mul_rn(T x, T y), (x * y)) \
    CUDA_EMULATOR_FUNCTION(T __##f##div_rn(T x, T y), x / y)   \
    CUDA_EMULATOR_FUNCTION(T __##f##rcp_rn(T x), 1 / x)        \
    CUDA_EMULATOR_FUNCTION(T __##f##sqrt_rn(T x), sqrt(x))
CUDA_EMULATOR_ROUNDED(float, f)
CUDA_EMULATOR_ROUNDED(double, d)

#define CUDA_EMULATOR_TO_INTEGER(From, from, T, to)                       \
    CUDA_EMULATOR_FUNCTION(T __##from##2##to##_rn(From x),                \
                           cuda_emulator::saturated<T>(rint(double(x))))  \
    CUDA_EMULATOR_FUNCTION(T __##from##2##to##_rz(From x),                \
                           cuda_emulator::saturated<T>(trunc(double(x)))) \
    CUDA_EMULATOR_FUNCTION(T __##from##2##to##_rd(From x),                \
                           cuda_emulator::saturated<T>(floor(double(x)))) \
    CUDA_EMULATOR_FUNCTION(T __##from##2##to##_ru(From x),                \
                           cuda_emulator::saturated<T>(ceil(double(x))))  \
    CUDA_EMULATOR_FUNCTION(From __##to##2##from##_rn(T x), From(x))
#define CUDA_EMULATOR_TO_INTEGERS(From, from)            \
    CUDA_EMULATOR_TO_INTEGER(From, from, int, int)       \
    CUDA_EMULATOR_TO_INTEGER(From, from, unsigned, uint) \
    CUDA_EMULATOR_TO_INTEGER(From, from, long long, ll)  \
    CUDA_EMULATOR_TO_INTEGER(From, from, unsigned long long, ull)
CUDA_EMULATOR_TO_INTEGERS(float, float)
CUDA_EMULATOR_TO_INTEGERS(double, double)

CUDA_EMULATOR_FUNCTION(float fdividef(float x, float y), x / y)
CUDA_EMULATOR_FUNCTION(float __fdividef(float x, float y), fabsf(y) > 0x1p126F ? x * 0 : x / y)
CUDA_EMULATOR_FUNCTION(float __saturatef(float x), fminf(fmaxf(x, 0.0F), 1.0F))
CUDA_EMULATOR_FUNCTION(float __fmaf_rn(float x, float y, float z), fmaf(x, y, z))
CUDA_EMULATOR_FUNCTION(double __fma_rn(double x, double y, double z), fma(x, y, z))
CUDA_EMULATOR_FUNCTION(float __frsqrt_rn(float x), 1 / sqrt(double(x)))
CUDA_EMULATOR_FUNCTION(float __double2float_rn(double x), x)
CUDA_EMULATOR_FUNCTION(int __float_as_int(float x), __builtin_bit_cast(int, x))
CUDA_EMULATOR_FUNCTION(unsigned __float_as_uint(float x), __builtin_bit_cast(unsigned, x))
CUDA_EMULATOR_FUNCTION(float __int_as_float(int x), __builtin_bit_cast(float, x))
CUDA_EMULATOR_FUNCTION(float __uint_as_float(unsigned x), __builtin_bit_cast(float, x))
CUDA_EMULATOR_FUNCTION(long long __double_as_longlong(double x), __builtin_bit_cast(long long, x))
CUDA_EMULATOR_FUNCTION(double __longlong_as_double(long long x), __builtin_bit_cast(double, x))
CUDA_EMULATOR_FUNCTION(int __double2loint(double x), __double_as_longlong(x))
CUDA_EMULATOR_FUNCTION(int __double2hiint(double x), __double_as_longlong(x) >> 32)
CUDA_EMULATOR_FUNCTION(double __hiloint2double(int high, int low),
                       __longlong_as_double(1LL * high << 32 | unsigned(low)))

// glibc declares these names for itself but does not export them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __tanhf tanhf
#define __powf cuda_emulator::fast_pow
#define __sinf cuda_emulator::fast_sin
#define __cosf cuda_emulator::fast_cos
#define __tanf cuda_emulator::fast_tan
#define __sincosf cuda_emulator::fast_sincos

// Cache hints change no result.
template <class T>
[[gnu::always_inline]] inline T __ldg(const T* address) {
    return *address;
}
template <class T>
[[gnu::always_inline]] inline void __stcs(T* address, std::type_identity_t<T> value) {
    *address = value;
}
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __ldcv __ldg
#define __ldlu __ldg
#define __stcg __stcs
#define __stwb __stcs
#define __stwt __stcs
