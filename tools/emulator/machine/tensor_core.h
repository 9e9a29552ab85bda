// What a tensor core computes: 16 x 8 sums of products, each with 32 bytes of factors at most.
#pragma once

#include "machine/decoder.h"
#include "machine/floats.h"

namespace cuda_emulator {

constexpr int no_exponent = -1000;  // Of a zero, an infinity or a NaN.

inline int lowest_exponent(Type type) { return type.has_16_bits() && !type.is_bf16 ? -14 : -126; }

// A subnormal has its type's lowest.
[[gnu::always_inline]] inline int exponent_of(float x, int lowest) {
    const int own = int(bits_of(x) >> 23 & 0xff) - 127;
    return (int{x == 0} | int{own == 128}) != 0 ? no_exponent : own > lowest ? own : lowest;
}

// x times 2 to a power, which may lie outside a float's range, but not a double's.
[[gnu::always_inline]] inline double times_power(double x, int power) {
    return x * std::bit_cast<double>(std::uint64_t(power + 1023) << 52);
}

// The rows of A, or the columns of B. Element k of a line is number k * count + line.
template <int count>
struct Factors {
    alignas(32) std::uint32_t bits[32 * count];  // Each in the low bits, as `split` takes them.
    alignas(32) float mantissa[32 * count];
    alignas(32) int exponent[32 * count];

    // An integer is all mantissa.
    void split(int depth, Type type, bool negated) {
        for (int i = 0; i < depth * count && !type.is_bf16; ++i) {  // A tf32 has 19 bits.
            bits[i] = bits_of(
                type.kind != 'f'
                    ? float(std::int64_t(extended(bits[i], type)))
                    : float(float_in(type.bytes == 4 ? bits[i] & 0xffffe000 : bits[i], type)));
        }
        const unsigned shift = type.is_bf16 ? 16 : 0, sign = unsigned{negated} << 31;
        const int lowest = lowest_exponent(type), kept = type.kind == 'f' ? ~0 : 0;
        for (int i = 0; i < depth * count; ++i) {
            const float x = float_of(bits[i] << shift ^ sign);
            const int own = exponent[i] = exponent_of(x, lowest) & kept;
            mantissa[i] = float(times_power(x, own == no_exponent ? 0 : -own));
        }
    }
    double value(int k, int line) const {
        const int i = k * count + line;
        return times_power(mantissa[i], exponent[i] == no_exponent ? 0 : exponent[i]);
    }
};

// Adds the products to the fragment in `sums`, which may be null for zeros, and gives `results`.
void multiply_tile(Warp& warp, const Instruction& instruction, const Factors<16>& a,
                   const Factors<8>& b, int depth, const Value* sums, const Value* results);

}  // namespace cuda_emulator
