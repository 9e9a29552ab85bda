// As an H100 does it. Products are exact. They and the old sum are cut off 25 bits below the
// largest exponent among them, and then added. A float result is cut off too, and a half is
// rounded.
#include "machine/tensor_core.h"

#include "machine/block.h"

namespace cuda_emulator {
namespace {

[[gnu::always_inline]] inline std::uint32_t bits_of_sum(double sum, Type type) {
    if (type.kind != 'f') return std::uint32_t(std::int64_t(sum));
    if (type.bytes == 2) return nearest_float(sum, type);
    const auto near = float(sum);
    return bits_of(near) -
           (unsigned{std::fabs(near) > std::fabs(sum)} & unsigned{std::fabs(sum) < 0x1p128});
}

// The old sum, and the two factors that are to blame: the first that are not finite, or the
// largest.
Computation blame(const Factors<16>& a, const Factors<8>& b, int depth, int row, int column,
                  double old) {
    Computation one{"mma", {}, 0, {0, 0, old}, 3};
    for (int k = 0; k < depth; ++k) {
        const double x = a.value(k, row), y = b.value(k, column),
                     worst = std::fabs(one.operands[0] * one.operands[1]);
        if (!std::isnan(worst) && !(std::fabs(x * y) <= worst))
            one.operands[0] = x, one.operands[1] = y;
    }
    return one;
}

using Ints = int __attribute__((vector_size(32)));
using Floats = float __attribute__((vector_size(32)));

// The products of one row with eight columns. A factor has at most 11 bits, so a float holds a
// product of mantissas. Cut off, that is below 2 to the 27th, so an int holds the sum of 16.
struct Products {
    Products(const Factors<16>& a, const Factors<8>& b, int depth, int row,
             const int (&old_exponents)[8]) {
        std::memcpy(&top, old_exponents, sizeof top);
        const auto* exponents = reinterpret_cast<const Ints*>(b.exponent);
        const auto* mantissas = reinterpret_cast<const Floats*>(b.mantissa);
        for (int k = 0; k < depth; ++k) {
            const Ints exponent = a.exponent[16 * k + row] + exponents[k];
            top = exponent > top ? exponent : top;
        }
        for (int k = 0; k < depth; ++k) {
            const Ints biased = a.exponent[16 * k + row] + exponents[k] - top + (25 + 127);
            const Floats product = a.mantissa[16 * k + row] * mantissas[k];
            cut += __builtin_convertvector(product * Floats((biased > 100 ? biased : 100) << 23),
                                           Ints);
            plain += product;
        }
    }

    Ints top, cut = {};  // The largest exponent, and the sum in units of 25 bits below it.
    Floats plain = {};   // Of integers, the sum. Of floats, it shows what is not finite.
};

// Lane 4 r + c holds the columns 2 c and 2 c + 1 of row r, and then of row r + 8.
template <char kind, unsigned bytes>
void multiply_as(Warp& warp, const Instruction& instruction, const Factors<16>& a,
                 const Factors<8>& b, int depth, const Value* sums, const Value* results) {
    constexpr Type type{kind, bytes};
    std::uint32_t in[4][32] = {}, out[4][32] = {};
    for (unsigned i = 0; i < bytes && sums != nullptr; ++i)
        std::copy_n(warp.lanes<std::uint32_t>(sums[i]), 32, in[i]);
    for (int row = 0; row < 16; ++row) {
        const auto lane_of = [&](int column) { return row % 8 * 4 + column / 2; };
        const auto register_of = [&](int column) {
            return bytes == 2 ? row / 8 : row / 8 * 2 + column % 2;
        };
        const auto shift_of = [](int column) { return bytes == 2 ? column % 2 * 16 : 0; };
        std::uint32_t bits[8];
        double old[8];
        int exponents[8];
#pragma GCC unroll 8
        for (int j = 0; j < 8; ++j) bits[j] = in[register_of(j)][lane_of(j)] >> shift_of(j);
        for (int j = 0; j < 8; ++j) {
            old[j] = kind == 'f' ? float_in(bits[j], type) : int(bits[j]);
            exponents[j] = std::max(exponent_of(float(old[j]), lowest_exponent(type)), -300);
        }
        const Products products(a, b, depth, row, exponents);
        for (int j = 0; j < 8; ++j) {
            const int unit = products.top[j] - 25;
            const double cut =
                times_power(std::trunc(times_power(old[j], -unit)) + products.cut[j], unit);
            const bool is_cut = kind == 'f' && std::isfinite(products.plain[j]);
            bits[j] = bits_of_sum(is_cut ? cut : old[j] + products.plain[j], type);
        }
#pragma GCC unroll 8
        for (int j = 0; j < 8; ++j) {
            if (kind == 'f' && !std::isfinite(float_in(bits[j], type))) {
                Computation one = blame(a, b, depth, row, j, old[j]);
                one.type = type, one.result = float_in(bits[j], type);
                screened(warp, instruction, lane_of(j), one);
                if (std::isnan(one.result) && bytes == 4) bits[j] = gpu_nan;
            }
            out[register_of(j)][lane_of(j)] |= bits[j] << shift_of(j);
        }
    }
    for (unsigned i = 0; i < bytes; ++i)
        std::copy_n(out[i], 32, warp.lanes<std::uint32_t>(results[i]));
}

}  // namespace

void multiply_tile(Warp& warp, const Instruction& instruction, const Factors<16>& a,
                   const Factors<8>& b, int depth, const Value* sums, const Value* results) {
    const Type type = instruction.type;
    const auto multiply = type.kind != 'f'  ? multiply_as<'s', 4>
                          : type.bytes == 2 ? multiply_as<'f', 2>
                                            : multiply_as<'f', 4>;
    multiply(warp, instruction, a, b, depth, sums, results);
}

}  // namespace cuda_emulator
