// A float of 16 bits, a pair of them, and their functions. cuda_fp16.h and cuda_bf16.h each include
// this once. Device code uses a GPU's own instructions, and the host rounds as they do.
#include "cuda_runtime.h"

#ifdef CUDA_EMULATOR_HALF
CUDA_EMULATOR_BOTH_SIDES(begin)
#include "float16_bits.h"

#define ONE_ CUDA_EMULATOR_TYPE()
#define TWO_ CUDA_EMULATOR_TYPE(2)
#define NAME_ CUDA_EMULATOR_HALF
#define PTX_ CUDA_EMULATOR_PTX
// The body of a function: one instruction on the device, and else an expression.
#ifdef __CUDA_ARCH__
#define RESULT_(T, Bits, letter, on_host, text, ...) \
    Bits bits;                                       \
    asm(text ";" : "=" letter(bits) : __VA_ARGS__);  \
    return __builtin_bit_cast(T, bits);
#else
#define RESULT_(T, Bits, letter, on_host, text, ...) return on_host;
#endif
#define GIVE_ONE_(...) RESULT_(ONE_, short, "h", __VA_ARGS__)
#define GIVE_TWO_(...) RESULT_(TWO_, int, "r", __VA_ARGS__)
#define H_(a) "h"(__builtin_bit_cast(short, a))
#define R_(a) "r"(__builtin_bit_cast(int, a))

struct CUDA_EMULATOR_TYPE(_raw) {
    unsigned short x;
};
struct alignas(4) CUDA_EMULATOR_TYPE(2_raw) {
    unsigned short x, y;
};

struct ONE_ {
    using Raw = CUDA_EMULATOR_TYPE(_raw);

    ONE_() = default;
    constexpr ONE_(Raw raw) : __x(raw.x) {}
    template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
    ONE_(T value)
        : __x(nearest(typename std::conditional<sizeof(T) < 4 || std::is_same<T, float>::value,
                                                float, double>::type(value))) {}
    template <class Other, typename Other::Raw* = nullptr>
    explicit ONE_(Other other) : __x(nearest(float(other))) {}
    ONE_(int value)
        : __x(value > -(1 << 24) && value < 1 << 24 ? nearest(float(value))
                                                    : nearest(double(value))) {}
    operator Raw() const { return {__x}; }
    operator float() const {
#ifdef __CUDA_ARCH__
        if (PTX_[0] == 'f') {
            RESULT_(float, float, "f", , "cvt.f32.f16 %0, %1", "h"(__x))
        }
#endif
        return cuda_emulator::CUDA_EMULATOR_FORMAT(widen_)(__x);
    }

    unsigned short __x;

private:
    static unsigned short nearest(float x) {
        RESULT_(unsigned short, short, "h", cuda_emulator::CUDA_EMULATOR_FORMAT(nearest_)(x),
                "cvt.rn." PTX_ ".f32 %0, %1", "f"(x))
    }
    static unsigned short nearest(double x) {
        RESULT_(unsigned short, short, "h", nearest(cuda_emulator::rounded_to_odd(x)),
                "cvt.rn." PTX_ ".f64 %0, %1", "d"(x))
    }
};

struct alignas(4) TWO_ {
    using RawPair = CUDA_EMULATOR_TYPE(2_raw);

    TWO_() = default;
    constexpr TWO_(ONE_ x, ONE_ y) : x(x), y(y) {}
    TWO_(RawPair raw) : x(ONE_::Raw{raw.x}), y(ONE_::Raw{raw.y}) {}
    operator RawPair() const { return {x.__x, y.__x}; }

    ONE_ x, y;
};

inline float NAME_(__, 2float)(ONE_ a) { return a; }
inline ONE_ NAME_(__float2, )(float a) { return a; }
inline ONE_ NAME_(__double2, )(double a) { return a; }
inline ONE_ NAME_(__ushort_as_, )(unsigned short a) { return ONE_::Raw{a}; }
inline ONE_ NAME_(__short_as_, )(short a) { return NAME_(__ushort_as_, )(a); }
inline unsigned short NAME_(__, _as_ushort)(ONE_ a) { return a.__x; }
inline short NAME_(__, _as_short)(ONE_ a) { return a.__x; }

// From the nearest, it takes one step if that lies on the wrong side.
#define ROUNDED_(name, T, outwards)                                                              \
    inline ONE_ name(T a) {                                                                      \
        using Wide = std::conditional<std::is_same<T, float>::value, float, double>::type;       \
        const Wide size = fabs(Wide(a)), near = fabsf(ONE_(a));                                  \
        return NAME_(__ushort_as_, )(ONE_(a).__x + ((outwards) ? near < size : -(near > size))); \
    }
#define FROM_(T, prefix)                              \
    inline ONE_ NAME_(prefix, _rn)(T a) { return a; } \
    ROUNDED_(NAME_(prefix, _rz), T, false)            \
    ROUNDED_(NAME_(prefix, _rd), T, double(a) < 0)    \
    ROUNDED_(NAME_(prefix, _ru), T, double(a) > 0)
FROM_(float, __float2)
FROM_(short, __short2)
FROM_(unsigned short, __ushort2)
FROM_(int, __int2)
FROM_(unsigned, __uint2)
FROM_(long long, __ll2)
FROM_(unsigned long long, __ull2)

inline TWO_ NAME_(make_, 2)(ONE_ x, ONE_ y) { return {x, y}; }
inline TWO_ NAME_(__halves2, 2)(ONE_ x, ONE_ y) { return {x, y}; }
inline TWO_ NAME_(__floats2, 2_rn)(float x, float y) {
    GIVE_TWO_(TWO_(x, y), "cvt.rn." PTX_ "x2.f32 %0, %2, %1", "f"(x), "f"(y))
}
inline TWO_ NAME_(__float22, 2_rn)(float2 a) { return NAME_(__floats2, 2_rn)(a.x, a.y); }
inline TWO_ NAME_(__float2, 2_rn)(float a) { return NAME_(__floats2, 2_rn)(a, a); }
#define JOINED_(a, b) a##b
#define JOIN_(a, b) JOINED_(a, b)
inline TWO_ JOIN_(NAME_(__, 2), NAME_(, 2))(ONE_ a) { return {a, a}; }
inline TWO_ __lowhigh2highlow(TWO_ a) { return {a.y, a.x}; }
inline TWO_ NAME_(__low2, 2)(TWO_ a) { return {a.x, a.x}; }
inline TWO_ NAME_(__high2, 2)(TWO_ a) { return {a.y, a.y}; }
inline TWO_ NAME_(__lows2, 2)(TWO_ a, TWO_ b) { return {a.x, b.x}; }
inline TWO_ NAME_(__highs2, 2)(TWO_ a, TWO_ b) { return {a.y, b.y}; }
inline float2 NAME_(__, 22float2)(TWO_ a) {
    if (PTX_[0] == 'b') {  // Two instructions, as on a GPU.
        const unsigned bits = __builtin_bit_cast(unsigned, a);
        return {cuda_emulator::float_of(bits << 16), cuda_emulator::float_of(bits & 0xffff0000)};
    }
#ifdef __CUDA_ARCH__  // Both halves are loaded as one word.
    asm("mov.b32 {%0, %1}, %2;" : "=h"(a.x.__x), "=h"(a.y.__x) : R_(a));
#endif
    return {a.x, a.y};
}
inline ONE_ NAME_(__low2, )(TWO_ a) { return a.x; }
inline ONE_ NAME_(__high2, )(TWO_ a) { return a.y; }
inline float __low2float(TWO_ a) { return a.x; }
inline float __high2float(TWO_ a) { return a.y; }

// An instruction on one value, and the same on a pair.
#define BINARY_(one, two, text, on_host)                                                           \
    inline ONE_ one(ONE_ x, ONE_ y) {                                                              \
        const double a = x, b = y;                                                                 \
        GIVE_ONE_(on_host, text "." PTX_ " %0, %1, %2", H_(x), H_(y))                              \
    }                                                                                              \
    inline TWO_ two(TWO_ a, TWO_ b) {                                                              \
        GIVE_TWO_(TWO_(one(a.x, b.x), one(a.y, b.y)), text "." PTX_ "x2 %0, %1, %2", R_(a), R_(b)) \
    }
#define ARITHMETIC_(name, op)                               \
    BINARY_(__h##name, __h##name##2, #name, a op b)         \
    BINARY_(__h##name##_rn, __h##name##2_rn, #name, a op b) \
    BINARY_(__h##name##_sat, __h##name##2_sat, #name ".sat", fmin(fmax(a op b, 0), 1))
ARITHMETIC_(add, +)
ARITHMETIC_(sub, -)
ARITHMETIC_(mul, *)
BINARY_(__hmin, __hmin2, "min", fmin(a, b))
BINARY_(__hmax, __hmax2, "max", fmax(a, b))
BINARY_(__hmin_nan, __hmin2_nan, "min.NaN", a < b || a != a ? a : b)
BINARY_(__hmax_nan, __hmax2_nan, "max.NaN", a > b || a != a ? a : b)
#define FMA_(suffix, text, on_host)                                                   \
    inline ONE_ __hfma##suffix(ONE_ a, ONE_ b, ONE_ c) {                              \
        const double x = fma(double(a), double(b), double(c));                        \
        GIVE_ONE_(on_host, text PTX_ " %0, %1, %2, %3", H_(a), H_(b), H_(c))          \
    }                                                                                 \
    inline TWO_ __hfma2##suffix(TWO_ a, TWO_ b, TWO_ c) {                             \
        GIVE_TWO_(TWO_(__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)), \
                  text PTX_ "x2 %0, %1, %2, %3", R_(a), R_(b), R_(c))                 \
    }
FMA_(, "fma.rn.", x)
FMA_(_sat, "fma.rn.sat.", fmin(fmax(x, 0), 1))
FMA_(_relu, "fma.rn.relu.", x < 0 ? 0 : x)
inline ONE_ __hdiv(ONE_ a, ONE_ b) { return float(a) / float(b); }
inline TWO_ __h2div(TWO_ a, TWO_ b) { return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)}; }

#define OPERATOR_(one, two, op)                                               \
    inline ONE_ operator op(ONE_ a, ONE_ b) { return one(a, b); }             \
    inline TWO_ operator op(TWO_ a, TWO_ b) { return two(a, b); }             \
    inline ONE_& operator op## = (ONE_ & a, ONE_ b) { return a = one(a, b); } \
    inline TWO_& operator op## = (TWO_ & a, TWO_ b) { return a = two(a, b); }
OPERATOR_(__hadd, __hadd2, +)
OPERATOR_(__hsub, __hsub2, -)
OPERATOR_(__hmul, __hmul2, *)
OPERATOR_(__hdiv, __h2div, /)
#define STEP_(T, op, by)                            \
    inline T& operator op(T& a) { return a += by; } \
    inline T operator op(T& a, int) {               \
        const T old = a;                            \
        return op a, old;                           \
    }
STEP_(ONE_, ++, ONE_(1))
STEP_(ONE_, --, ONE_(-1))
STEP_(TWO_, ++, TWO_(1, 1))
STEP_(TWO_, --, TWO_(-1, -1))

#define COMPARISON_(name, test)                                                   \
    inline bool __h##name(ONE_ x, ONE_ y) {                                       \
        const float a = x, b = y;                                                 \
        return test;                                                              \
    }                                                                             \
    inline TWO_ __h##name##2(TWO_ a, TWO_ b) {                                    \
        return {__h##name(a.x, b.x), __h##name(a.y, b.y)};                        \
    }                                                                             \
    inline bool __hb##name##2(TWO_ a, TWO_ b) {                                   \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                        \
    }                                                                             \
    inline unsigned __h##name##2_mask(TWO_ a, TWO_ b) {                           \
        return 0xffffU * __h##name(a.x, b.x) | 0xffff0000U * __h##name(a.y, b.y); \
    }
// With a `u`, it is also true beside a NaN.
#define COMPARISONS_(name, test, op, of_operator)                              \
    COMPARISON_(name, test)                                                    \
    COMPARISON_(name##u, (test) || a != a || b != b)                           \
    inline bool operator op(ONE_ a, ONE_ b) { return __h##of_operator(a, b); } \
    inline bool operator op(TWO_ a, TWO_ b) { return __hb##of_operator##2(a, b); }
COMPARISONS_(eq, a == b, ==, eq)
COMPARISONS_(ne, a<b || a> b, !=, neu)
COMPARISONS_(lt, a < b, <, lt)
COMPARISONS_(le, a <= b, <=, le)
COMPARISONS_(gt, a > b, >, gt)
COMPARISONS_(ge, a >= b, >=, ge)

#define FUNCTION_(one, two, function)                      \
    inline ONE_ one(ONE_ a) { return function(float(a)); } \
    inline TWO_ two(TWO_ a) { return {one(a.x), one(a.y)}; }
#define MATHS_(name) FUNCTION_(h##name, h2##name, name)
FUNCTION_(__hneg, __hneg2, -)
FUNCTION_(operator-, operator-, -)
FUNCTION_(operator+, operator+, +)
FUNCTION_(__habs, __habs2, fabs)
FUNCTION_(hrcp, h2rcp, 1 /)
FUNCTION_(hrsqrt, h2rsqrt, 1 / sqrt)
FUNCTION_(hexp10, h2exp10, exp10f)
FUNCTION_(htanh_approx, h2tanh_approx, tanh)
MATHS_(sqrt)
MATHS_(exp)
MATHS_(exp2)
MATHS_(log)
MATHS_(log2)
MATHS_(log10)
MATHS_(sin)
MATHS_(cos)
MATHS_(tanh)
MATHS_(floor)
MATHS_(ceil)
MATHS_(rint)
MATHS_(trunc)

inline bool __hisnan(ONE_ a) { return a != a; }
inline TWO_ __hisnan2(TWO_ a) { return {__hisnan(a.x), __hisnan(a.y)}; }
inline int __hisinf(ONE_ a) { return int(float(a) == INFINITY) - int(float(a) == -INFINITY); }

CUDA_EMULATOR_BOTH_SIDES(end)

#ifdef __CUDA__
#define TO_ROUNDED_(T, letter, type, suffix, mode)                                  \
    CUDA_EMULATOR_INLINE T NAME_(__, suffix)(ONE_ a) {                              \
        T result;                                                                   \
        asm("cvt." mode "." type "." PTX_ " %0, %1;" : "=" letter(result) : H_(a)); \
        return result;                                                              \
    }
#define TO_(T, letter, type, name)                 \
    TO_ROUNDED_(T, letter, type, name##_rn, "rni") \
    TO_ROUNDED_(T, letter, type, name##_rz, "rzi") \
    TO_ROUNDED_(T, letter, type, name##_rd, "rmi") \
    TO_ROUNDED_(T, letter, type, name##_ru, "rpi")
TO_(short, "h", "s16", 2short)
TO_(unsigned short, "h", "u16", 2ushort)
TO_(int, "r", "s32", 2int)
TO_(unsigned, "r", "u32", 2uint)
TO_(long long, "l", "s64", 2ll)
TO_(unsigned long long, "l", "u64", 2ull)

CUDA_EMULATOR_SHUFFLES(ONE_)
CUDA_EMULATOR_SHUFFLES(TWO_)
CUDA_EMULATOR_INLINE ONE_ atomicAdd(ONE_* to, ONE_ value) {
    asm volatile("atom.add.noftz." PTX_ " %0, [%1], %0;" : "+h"(value.__x) : "l"(to) : "memory");
    return value;
}
CUDA_EMULATOR_INLINE TWO_ atomicAdd(TWO_* to, TWO_ value) {
    int old;
    asm volatile("atom.add.noftz." PTX_ "x2 %0, [%1], %2;"
                 : "=r"(old)
                 : "l"(to), R_(value)
                 : "memory");
    return __builtin_bit_cast(TWO_, old);
}
#endif

#undef ONE_
#undef TWO_
#undef NAME_
#undef PTX_
#undef RESULT_
#undef GIVE_ONE_
#undef GIVE_TWO_
#undef H_
#undef R_
#undef ROUNDED_
#undef FROM_
#undef JOINED_
#undef JOIN_
#undef BINARY_
#undef ARITHMETIC_
#undef FMA_
#undef OPERATOR_
#undef STEP_
#undef COMPARISON_
#undef COMPARISONS_
#undef FUNCTION_
#undef MATHS_
#undef TO_ROUNDED_
#undef TO_
#undef CUDA_EMULATOR_HALF
#undef CUDA_EMULATOR_TYPE
#undef CUDA_EMULATOR_FORMAT
#undef CUDA_EMULATOR_PTX
#endif
