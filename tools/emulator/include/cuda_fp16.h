// Floats of 16 bits. Device code uses a GPU's own instructions, and the host rounds as they do.
#pragma once

#include "cuda_runtime.h"

CUDA_EMULATOR_BOTH_SIDES(begin)

struct __half_raw {
    unsigned short x;
};

struct __half {
    __half() = default;
    constexpr __half(__half_raw raw) : __x(raw.x) {}
    template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
    __half(T value) : __x(nearest(value)) {}
    operator __half_raw() const { return {__x}; }
    operator float() const {
#ifdef __CUDA_ARCH__
        float wide;
        asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(__x));
        return wide;
#endif
        const int exponent = __x >> 10 & 31, fraction = __x & 1023;
        const float size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                           : exponent == 0 ? ldexpf(fraction, -24)
                                           : ldexpf(fraction + 1024, exponent - 25);
        return __x >> 15 != 0 ? -size : size;
    }

    unsigned short __x;

private:
#ifdef __CUDA_ARCH__
    // Whatever a float cannot hold exactly is past the largest half.
    template <class T, class = typename std::enable_if<!std::is_same<T, double>::value>::type>
    static unsigned short nearest(T value) {
        unsigned short bits;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(float(value)));
        return bits;
    }
#endif
    static unsigned short nearest(double value) {
#ifdef __CUDA_ARCH__
        unsigned short bits;
        asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
        return bits;
#endif
        if (value != value) return 0x7fff;
        const double size = fmin(fabs(value), 65536);
        const int exponent = ilogb(fmax(size, 0x1p-14));
        return (signbit(value) ? 0x8000 : 0) + ((exponent + 14) << 10) +
               lrint(ldexp(size, 10 - exponent));
    }
};

struct alignas(4) __half2 {
    __half2() = default;
    __half2(__half x, __half y) : x(x), y(y) {}
    __half x, y;
};

using half = __half;
using half2 = __half2;

inline float __half2float(half a) { return a; }
inline half __float2half(float a) { return a; }
inline half __float2half_rn(float a) { return a; }
inline half __double2half(double a) { return a; }
inline half __ushort_as_half(unsigned short a) { return __half_raw{a}; }
inline half __short_as_half(short a) { return __ushort_as_half(a); }
inline unsigned short __half_as_ushort(half a) { return a.__x; }
inline short __half_as_short(half a) { return a.__x; }
inline half __float2half_rz(float a) {
    return __ushort_as_half(half(a).__x - (fabsf(half(a)) > fabsf(a) ? 1 : 0));
}

inline half2 make_half2(half x, half y) { return {x, y}; }
inline half2 __halves2half2(half x, half y) { return {x, y}; }
inline half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline half2 __float22half2_rn(float2 a) { return {a.x, a.y}; }
inline half2 __float2half2_rn(float a) { return {a, a}; }
inline half2 __half2half2(half a) { return {a, a}; }
inline half2 __lowhigh2highlow(half2 a) { return {a.y, a.x}; }
inline half2 __low2half2(half2 a) { return {a.x, a.x}; }
inline half2 __high2half2(half2 a) { return {a.y, a.y}; }
inline float2 __half22float2(half2 a) {
#ifdef __CUDA_ARCH__  // Both halves are loaded as one word.
    asm("mov.b32 {%0, %1}, %2;"
        : "=h"(a.x.__x), "=h"(a.y.__x)
        : "r"(__builtin_bit_cast(unsigned, a)));
#endif
    return {a.x, a.y};
}
inline half __low2half(half2 a) { return a.x; }
inline half __high2half(half2 a) { return a.y; }
inline float __low2float(half2 a) { return a.x; }
inline float __high2float(half2 a) { return a.y; }

#ifdef __CUDA_ARCH__
#define CUDA_EMULATOR_HALF_INSTRUCTION(T, Bits, letter, text, a, b, c, on_host)     \
    Bits bits;                                                                      \
    asm(text                                                                        \
        : "=" letter(bits)                                                          \
        : letter(__builtin_bit_cast(Bits, a)), letter(__builtin_bit_cast(Bits, b)), \
          letter(__builtin_bit_cast(Bits, c)));                                     \
    return __builtin_bit_cast(T, bits);
#else
#define CUDA_EMULATOR_HALF_INSTRUCTION(T, Bits, letter, text, a, b, c, on_host) return on_host;
#endif
#define CUDA_EMULATOR_HALF_ARITHMETIC(name, op)                                              \
    inline half __h##name(half a, half b) {                                                  \
        CUDA_EMULATOR_HALF_INSTRUCTION(half, short, "h", #name ".f16 %0, %1, %2;", a, b, b,  \
                                       double(a) op double(b))                               \
    }                                                                                        \
    inline half2 __h##name##2(half2 a, half2 b) {                                            \
        CUDA_EMULATOR_HALF_INSTRUCTION(half2, int, "r", #name ".f16x2 %0, %1, %2;", a, b, b, \
                                       half2(__h##name(a.x, b.x), __h##name(a.y, b.y)))      \
    }
CUDA_EMULATOR_HALF_ARITHMETIC(add, +)
CUDA_EMULATOR_HALF_ARITHMETIC(sub, -)
CUDA_EMULATOR_HALF_ARITHMETIC(mul, *)
inline half __hfma(half a, half b, half c) {
    CUDA_EMULATOR_HALF_INSTRUCTION(half, short, "h", "fma.rn.f16 %0, %1, %2, %3;", a, b, c,
                                   fma(double(a), double(b), double(c)))
}
inline half2 __hfma2(half2 a, half2 b, half2 c) {
    CUDA_EMULATOR_HALF_INSTRUCTION(half2, int, "r", "fma.rn.f16x2 %0, %1, %2, %3;", a, b, c,
                                   half2(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)))
}
inline half __hdiv(half a, half b) { return float(a) / float(b); }
inline half2 __h2div(half2 a, half2 b) { return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)}; }

#define CUDA_EMULATOR_HALF_OPERATOR(one, two, op)                             \
    inline half operator op(half a, half b) { return one(a, b); }             \
    inline half2 operator op(half2 a, half2 b) { return two(a, b); }          \
    inline half& operator op## = (half & a, half b) { return a = one(a, b); } \
    inline half2& operator op## = (half2 & a, half2 b) { return a = two(a, b); }
CUDA_EMULATOR_HALF_OPERATOR(__hadd, __hadd2, +)
CUDA_EMULATOR_HALF_OPERATOR(__hsub, __hsub2, -)
CUDA_EMULATOR_HALF_OPERATOR(__hmul, __hmul2, *)
CUDA_EMULATOR_HALF_OPERATOR(__hdiv, __h2div, /)

#define CUDA_EMULATOR_HALF_COMPARISON(name, op)                            \
    inline bool __h##name(half a, half b) { return float(a) op float(b); } \
    inline half2 __h##name##2(half2 a, half2 b) {                          \
        return {__h##name(a.x, b.x), __h##name(a.y, b.y)};                 \
    }                                                                      \
    inline bool operator op(half a, half b) { return __h##name(a, b); }
CUDA_EMULATOR_HALF_COMPARISON(eq, ==)
CUDA_EMULATOR_HALF_COMPARISON(ne, !=)
CUDA_EMULATOR_HALF_COMPARISON(lt, <)
CUDA_EMULATOR_HALF_COMPARISON(le, <=)
CUDA_EMULATOR_HALF_COMPARISON(gt, >)
CUDA_EMULATOR_HALF_COMPARISON(ge, >=)

#define CUDA_EMULATOR_HALF_FUNCTION(one, two, function)    \
    inline half one(half a) { return function(float(a)); } \
    inline half2 two(half2 a) { return {one(a.x), one(a.y)}; }
CUDA_EMULATOR_HALF_FUNCTION(__hneg, __hneg2, -)
CUDA_EMULATOR_HALF_FUNCTION(operator-, operator-, -)
CUDA_EMULATOR_HALF_FUNCTION(__habs, __habs2, fabs)
CUDA_EMULATOR_HALF_FUNCTION(hrcp, h2rcp, 1 /)
CUDA_EMULATOR_HALF_FUNCTION(hrsqrt, h2rsqrt, 1 / sqrt)
#define CUDA_EMULATOR_HALF_MATHS(name) CUDA_EMULATOR_HALF_FUNCTION(h##name, h2##name, name)
CUDA_EMULATOR_HALF_MATHS(sqrt)
CUDA_EMULATOR_HALF_MATHS(exp)
CUDA_EMULATOR_HALF_MATHS(exp2)
CUDA_EMULATOR_HALF_MATHS(log)
CUDA_EMULATOR_HALF_MATHS(log2)
CUDA_EMULATOR_HALF_MATHS(sin)
CUDA_EMULATOR_HALF_MATHS(cos)
CUDA_EMULATOR_HALF_MATHS(tanh)
CUDA_EMULATOR_HALF_MATHS(floor)
CUDA_EMULATOR_HALF_MATHS(ceil)
CUDA_EMULATOR_HALF_MATHS(rint)
CUDA_EMULATOR_HALF_MATHS(trunc)

inline bool __hisnan(half a) { return a != a; }
inline int __hisinf(half a) { return a.__x == 0x7c00 ? 1 : a.__x == 0xfc00 ? -1 : 0; }
inline half __hmin(half a, half b) { return fminf(a, b); }
inline half __hmax(half a, half b) { return fmaxf(a, b); }
inline half2 __hmin2(half2 a, half2 b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
inline half2 __hmax2(half2 a, half2 b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }

CUDA_EMULATOR_BOTH_SIDES(end)

#ifdef __CUDA__
#define CUDA_EMULATOR_HALF_INTEGER(T, name)                                              \
    CUDA_EMULATOR_INLINE T __half2##name##_rn(half x) { return __float2##name##_rn(x); } \
    CUDA_EMULATOR_INLINE T __half2##name##_rz(half x) { return __float2##name##_rz(x); } \
    CUDA_EMULATOR_INLINE T __half2##name##_rd(half x) { return __float2##name##_rd(x); } \
    CUDA_EMULATOR_INLINE T __half2##name##_ru(half x) { return __float2##name##_ru(x); } \
    __host__ CUDA_EMULATOR_INLINE half __##name##2half_rn(T x) { return x; }
CUDA_EMULATOR_HALF_INTEGER(int, int)
CUDA_EMULATOR_HALF_INTEGER(unsigned, uint)
CUDA_EMULATOR_HALF_INTEGER(long long, ll)
CUDA_EMULATOR_HALF_INTEGER(unsigned long long, ull)

CUDA_EMULATOR_SHUFFLES(half)
CUDA_EMULATOR_SHUFFLES(half2)
CUDA_EMULATOR_INLINE half atomicAdd(half* to, half value) {
    asm volatile("atom.add.noftz.f16 %0, [%1], %0;" : "+h"(value.__x) : "l"(to) : "memory");
    return value;
}
CUDA_EMULATOR_INLINE half2 atomicAdd(half2* to, half2 value) {
    return {atomicAdd(&to->x, value.x), atomicAdd(&to->y, value.y)};
}
#endif
