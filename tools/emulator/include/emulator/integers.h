// min and max, and the intrinsics on integers.
#pragma once

#include "element.h"

CUDA_EMULATOR_BOTH_SIDES(begin)

// Just CUDA's pairs of types, so that what nvcc finds ambiguous is so here.
#define CUDA_EMULATOR_ORDER(prefix, T, A, B)                                                 \
    CUDA_EMULATOR_FUNCTION(constexpr T prefix##min(A a, B b), (T)b < (T)a || a != a ? b : a) \
    CUDA_EMULATOR_FUNCTION(constexpr T prefix##max(A a, B b), (T)b > (T)a || a != a ? b : a)
#define CUDA_EMULATOR_ORDERS(T, Wider)     \
    CUDA_EMULATOR_ORDER(, T, T, T)         \
    CUDA_EMULATOR_ORDER(, Wider, Wider, T) \
    CUDA_EMULATOR_ORDER(, Wider, T, Wider) \
    CUDA_EMULATOR_ORDER(, Wider, Wider, Wider)
CUDA_EMULATOR_ORDERS(int, unsigned)
CUDA_EMULATOR_ORDERS(long, unsigned long)
CUDA_EMULATOR_ORDERS(long long, unsigned long long)
CUDA_EMULATOR_ORDERS(float, double)
CUDA_EMULATOR_ORDER(u, unsigned, unsigned, unsigned)
CUDA_EMULATOR_ORDER(ll, long long, long long, long long)
CUDA_EMULATOR_ORDER(ull, unsigned long long, unsigned long long, unsigned long long)

namespace cuda_emulator {

using Long = unsigned long long;

inline unsigned pick_bytes(Long bytes, unsigned selector) {
    unsigned result = 0;
    for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

__attribute__((noinline, const)) inline unsigned find_set_bit(unsigned mask, unsigned base,
                                                              int offset) {
    if (offset == 0) return (mask >> base & 1) != 0 ? base : ~0U;
    for (const int step = offset > 0 ? 1 : -1; base < 32; base += step) {
        offset -= (mask >> base & 1) != 0 ? step : 0;
        if (offset == 0) return base;
    }
    return ~0U;
}

template <class Byte>
unsigned dot_of_bytes(unsigned a, unsigned b, unsigned sum) {
    for (int i = 0; i < 32; i += 8) sum += Byte(a >> i) * Byte(b >> i);
    return sum;
}

inline int low_24(int x) { return int(unsigned(x) << 8) >> 8; }
inline Long joined(unsigned low, unsigned high) { return Long{high} << 32 | low; }

}  // namespace cuda_emulator

CUDA_EMULATOR_FUNCTION(int __popc(unsigned x), __builtin_popcount(x))
CUDA_EMULATOR_FUNCTION(int __popcll(unsigned long long x), __builtin_popcountll(x))
CUDA_EMULATOR_FUNCTION(int __clz(int x), x == 0 ? 32 : __builtin_clz(x))
CUDA_EMULATOR_FUNCTION(int __clzll(long long x), x == 0 ? 64 : __builtin_clzll(x))
CUDA_EMULATOR_FUNCTION(int __ffs(int x), __builtin_ffs(x))
CUDA_EMULATOR_FUNCTION(int __ffsll(long long x), __builtin_ffsll(x))
CUDA_EMULATOR_FUNCTION(unsigned __fns(unsigned mask, unsigned base, int offset),
                       cuda_emulator::find_set_bit(mask, base, offset))
CUDA_EMULATOR_FUNCTION(unsigned __brev(unsigned x), __builtin_bitreverse32(x))
CUDA_EMULATOR_FUNCTION(unsigned long long __brevll(unsigned long long x), __builtin_bitreverse64(x))
CUDA_EMULATOR_FUNCTION(unsigned __byte_perm(unsigned x, unsigned y, unsigned selector),
                       cuda_emulator::pick_bytes(cuda_emulator::joined(x, y), selector))
CUDA_EMULATOR_FUNCTION(unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by),
                       cuda_emulator::joined(low, high) << by % 32 >> 32)
CUDA_EMULATOR_FUNCTION(unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by),
                       cuda_emulator::joined(low, high) << min(by, 32U) >> 32)
CUDA_EMULATOR_FUNCTION(unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by),
                       cuda_emulator::joined(low, high) >> by % 32)
CUDA_EMULATOR_FUNCTION(unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by),
                       cuda_emulator::joined(low, high) >> min(by, 32U))
CUDA_EMULATOR_FUNCTION(int __mul24(int x, int y),
                       (1LL * cuda_emulator::low_24(x) * cuda_emulator::low_24(y)))
CUDA_EMULATOR_FUNCTION(unsigned __umul24(unsigned x, unsigned y), (x & 0xffffff) * (y & 0xffffff))
CUDA_EMULATOR_FUNCTION(int __mulhi(int x, int y), (1LL * x * y) >> 32)
CUDA_EMULATOR_FUNCTION(unsigned __umulhi(unsigned x, unsigned y), (1ULL * x * y) >> 32)
CUDA_EMULATOR_FUNCTION(long long __mul64hi(long long x, long long y), (__int128_t{x} * y) >> 64)
CUDA_EMULATOR_FUNCTION(unsigned long long __umul64hi(unsigned long long x, unsigned long long y),
                       (__uint128_t{x} * y) >> 64)
CUDA_EMULATOR_FUNCTION(int __hadd(int x, int y), (0LL + x + y) >> 1)
CUDA_EMULATOR_FUNCTION(int __rhadd(int x, int y), (1LL + x + y) >> 1)
CUDA_EMULATOR_FUNCTION(unsigned __uhadd(unsigned x, unsigned y), (0LL + x + y) >> 1)
CUDA_EMULATOR_FUNCTION(unsigned __urhadd(unsigned x, unsigned y), (1LL + x + y) >> 1)
CUDA_EMULATOR_FUNCTION(unsigned __sad(int x, int y, unsigned z), z + max(x, y) - min(x, y))
CUDA_EMULATOR_FUNCTION(unsigned __usad(unsigned x, unsigned y, unsigned z),
                       z + max(x, y) - min(x, y))
CUDA_EMULATOR_FUNCTION(int __dp4a(int a, int b, int c),
                       cuda_emulator::dot_of_bytes<signed char>(a, b, c))
CUDA_EMULATOR_FUNCTION(unsigned __dp4a(unsigned a, unsigned b, unsigned c),
                       cuda_emulator::dot_of_bytes<unsigned char>(a, b, c))

CUDA_EMULATOR_BOTH_SIDES(end)
