// The device maths that <math.h> lacks. Results can differ from a GPU's in the last bits.
#pragma once

#include <math.h>

#include "element.h"

namespace cuda_emulator {

// Exact at every multiple of a half.
template <class T>
__host__ __device__ T sin_pi(T x) {
    const T near = x - 2 * rint(x / 2);
    return sin(T(M_PI) * (fabs(near) > T(0.5) ? copysign(T(1), near) - near : near));
}
template <class T>
__host__ __device__ T cos_pi(T x) {
    return sin_pi(T(0.5) - fabs(x - 2 * rint(x / 2)));
}

CUDA_EMULATOR_INLINE float fast_exp(float x) { return __nvvm_ex2_approx_f(x * float(M_LOG2E)); }
CUDA_EMULATOR_INLINE float fast_exp10(float x) { return fast_exp(x * float(M_LN10)); }
CUDA_EMULATOR_INLINE float fast_log2(float x) { return __nvvm_lg2_approx_f(x); }
CUDA_EMULATOR_INLINE float fast_log(float x) { return fast_log2(x) * float(M_LN2); }
CUDA_EMULATOR_INLINE float fast_log10(float x) { return fast_log2(x) * float(M_LN2 / M_LN10); }
CUDA_EMULATOR_INLINE float fast_pow(float x, float y) {
    return __nvvm_ex2_approx_f(y * fast_log2(x));
}
CUDA_EMULATOR_INLINE float fast_sin(float x) { return __nvvm_sin_approx_f(x); }
CUDA_EMULATOR_INLINE float fast_cos(float x) { return __nvvm_cos_approx_f(x); }
CUDA_EMULATOR_INLINE float fast_tan(float x) {
    return __nvvm_div_approx_f(fast_sin(x), fast_cos(x));
}
CUDA_EMULATOR_INLINE void fast_sincos(float x, float* sine, float* cosine) {
    *sine = fast_sin(x);
    *cosine = fast_cos(x);
}

}  // namespace cuda_emulator

#define CUDA_EMULATOR_MATHS(T, f)                                                   \
    CUDA_EMULATOR_FUNCTION(T rcbrt##f(T x), 1 / cbrt##f(x))                         \
    CUDA_EMULATOR_FUNCTION(T rhypot##f(T x, T y), 1 / hypot##f(x, y))               \
    CUDA_EMULATOR_FUNCTION(T sinpi##f(T x), cuda_emulator::sin_pi(x))               \
    CUDA_EMULATOR_FUNCTION(T cospi##f(T x), cuda_emulator::cos_pi(x))               \
    CUDA_EMULATOR_FUNCTION(void sincospi##f(T x, T* s, T* c),                       \
                           void((*s = sinpi##f(x), *c = cospi##f(x))))              \
    CUDA_EMULATOR_FUNCTION(T normcdf##f(T x), erfc##f(-x* T(M_SQRT1_2)) / 2)        \
    CUDA_EMULATOR_FUNCTION(T norm3d##f(T x, T y, T z), hypot##f(hypot##f(x, y), z)) \
    CUDA_EMULATOR_FUNCTION(T rnorm3d##f(T x, T y, T z), 1 / norm3d##f(x, y, z))
CUDA_EMULATOR_BOTH_SIDES(begin)
CUDA_EMULATOR_MATHS(float, f)
CUDA_EMULATOR_MATHS(double, )
#ifdef __CUDA_ARCH__
CUDA_EMULATOR_FUNCTION(float rsqrtf(float x), __nvvm_rsqrt_approx_f(x))
// The emulator's own functions write through no pointers.
extern "C" inline double frexp(double x, int* exponent) noexcept {
    *exponent = x != 0 && __builtin_isfinite(x) ? ilogb(x) + 1 : 0;
    return ldexp(x, -*exponent);
}
extern "C" inline float frexpf(float x, int* exponent) noexcept {
    return frexp(double(x), exponent);
}
#else
CUDA_EMULATOR_FUNCTION(float rsqrtf(float x), 1 / sqrtf(x))
#endif
CUDA_EMULATOR_FUNCTION(double rsqrt(double x), 1 / sqrt(x))
CUDA_EMULATOR_FUNCTION(float fdividef(float x, float y), x / y)
CUDA_EMULATOR_BOTH_SIDES(end)

// A function that is one instruction. The letters name the kinds of its registers.
#define CUDA_EMULATOR_INSTRUCTION(T, letter, signature, instruction, ...) \
    template <class = void>                                               \
    CUDA_EMULATOR_INLINE T signature {                                    \
        T result;                                                         \
        asm(instruction ";" : "=" #letter(result) : __VA_ARGS__);         \
        return result;                                                    \
    }
#define CUDA_EMULATOR_BINARY(T, f, name, type, suffix, mode)       \
    CUDA_EMULATOR_INSTRUCTION(T, f, __##f##name##suffix(T x, T y), \
                              #name "." #mode #type " %0, %1, %2", #f(x), #f(y))
#define CUDA_EMULATOR_UNARY(T, f, name, type, suffix, mode)                                    \
    CUDA_EMULATOR_INSTRUCTION(T, f, __##f##name##suffix(T x), #name "." #mode #type " %0, %1", \
                              #f(x))
#define CUDA_EMULATOR_INTEGER(T, f, type, I, letter, name, integer, suffix, mode) \
    CUDA_EMULATOR_INSTRUCTION(I, letter, __##T##2##name##suffix(T x),             \
                              "cvt." #mode "i" #integer #type " %0, %1", #f(x))   \
    CUDA_EMULATOR_INSTRUCTION(T, f, __##name##2##T##suffix(I x),                  \
                              "cvt." #mode #type #integer " %0, %1", #letter(x))
#define CUDA_EMULATOR_ROUNDED(T, f, fma, type, suffix, mode)                             \
    CUDA_EMULATOR_BINARY(T, f, add, type, suffix, mode)                                  \
    CUDA_EMULATOR_BINARY(T, f, sub, type, suffix, mode)                                  \
    CUDA_EMULATOR_BINARY(T, f, mul, type, suffix, mode)                                  \
    CUDA_EMULATOR_BINARY(T, f, div, type, suffix, mode)                                  \
    CUDA_EMULATOR_UNARY(T, f, rcp, type, suffix, mode)                                   \
    CUDA_EMULATOR_UNARY(T, f, sqrt, type, suffix, mode)                                  \
    CUDA_EMULATOR_INSTRUCTION(T, f, fma##suffix(T x, T y, T z),                          \
                              "fma." #mode #type " %0, %1, %2, %3", #f(x), #f(y), #f(z)) \
    CUDA_EMULATOR_INTEGER(T, f, type, int, r, int, .s32, suffix, mode)                   \
    CUDA_EMULATOR_INTEGER(T, f, type, unsigned, r, uint, .u32, suffix, mode)             \
    CUDA_EMULATOR_INTEGER(T, f, type, long long, l, ll, .s64, suffix, mode)              \
    CUDA_EMULATOR_INTEGER(T, f, type, unsigned long long, l, ull, .u64, suffix, mode)
#define CUDA_EMULATOR_ROUNDING(suffix, mode)                              \
    CUDA_EMULATOR_ROUNDED(float, f, __fmaf, .f32, suffix, mode)           \
    CUDA_EMULATOR_ROUNDED(double, d, __fma, .f64, suffix, mode)           \
    CUDA_EMULATOR_INSTRUCTION(float, f, __double2float##suffix(double x), \
                              "cvt." #mode ".f32.f64 %0, %1", "d"(x))
CUDA_EMULATOR_ROUNDING(_rn, rn)
CUDA_EMULATOR_ROUNDING(_rz, rz)
CUDA_EMULATOR_ROUNDING(_rd, rm)
CUDA_EMULATOR_ROUNDING(_ru, rp)

CUDA_EMULATOR_FUNCTION(__device__ float __fdividef(float x, float y), __nvvm_div_approx_f(x, y))
CUDA_EMULATOR_FUNCTION(__device__ float __saturatef(float x), fminf(fmaxf(x, 0.0F), 1.0F))
CUDA_EMULATOR_FUNCTION(__device__ float __frsqrt_rn(float x), __nvvm_rsqrt_approx_f(x))
CUDA_EMULATOR_FUNCTION(__device__ int __float_as_int(float x), __builtin_bit_cast(int, x))
CUDA_EMULATOR_FUNCTION(__device__ unsigned __float_as_uint(float x),
                       __builtin_bit_cast(unsigned, x))
CUDA_EMULATOR_FUNCTION(__device__ float __int_as_float(int x), __builtin_bit_cast(float, x))
CUDA_EMULATOR_FUNCTION(__device__ float __uint_as_float(unsigned x), __builtin_bit_cast(float, x))
CUDA_EMULATOR_FUNCTION(__device__ long long __double_as_longlong(double x),
                       __builtin_bit_cast(long long, x))
CUDA_EMULATOR_FUNCTION(__device__ double __longlong_as_double(long long x),
                       __builtin_bit_cast(double, x))
CUDA_EMULATOR_FUNCTION(__device__ int __double2loint(double x), __double_as_longlong(x))
CUDA_EMULATOR_FUNCTION(__device__ int __double2hiint(double x), __double_as_longlong(x) >> 32)
CUDA_EMULATOR_FUNCTION(__device__ double __hiloint2double(int high, int low),
                       __longlong_as_double(1LL * high << 32 | unsigned(low)))

// glibc declares these names for itself but does not export them.
#define __expf cuda_emulator::fast_exp
#define __exp10f cuda_emulator::fast_exp10
#define __logf cuda_emulator::fast_log
#define __log2f cuda_emulator::fast_log2
#define __log10f cuda_emulator::fast_log10
#define __tanhf tanhf
#define __powf cuda_emulator::fast_pow
#define __sinf cuda_emulator::fast_sin
#define __cosf cuda_emulator::fast_cos
#define __tanf cuda_emulator::fast_tan
#define __sincosf cuda_emulator::fast_sincos

// Cache hints change no result.
template <class T>
CUDA_EMULATOR_INLINE T __ldg(const T* address) {
    return *address;
}
template <class T>
CUDA_EMULATOR_INLINE void __stcs(T* address, typename std::common_type<T>::type value) {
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
