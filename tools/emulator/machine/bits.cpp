// Logic, shifts, and work on single bits.
#include <bit>

#include "machine/elementwise.h"

namespace cuda_emulator {
namespace {

using Bits = std::uint64_t;

const Instruction* combine_predicates(Warp& warp, const Instruction& instruction) {
    const unsigned a = warp.predicate(instruction.operands[1]),
                   b = warp.predicate(instruction.operands[instruction.count - 1]);
    const unsigned results[] = {a & b, a | b, a ^ b, ~a, a};
    warp.set_predicate(instruction.operands[0], results[instruction.mode]);
    return &instruction + 1;
}

// A count that is too large shifts everything out.
template <class T, bool left>
const Instruction* shift(Warp& warp, const Instruction& instruction) {
    const LaneOf<T>* values = warp.lanes<LaneOf<T>>(instruction.operands[1]);
    const unsigned* counts = warp.lanes<unsigned>(instruction.operands[2]);
    warp.assign<LaneOf<T>>(instruction.operands[0], [&](int lane) {
        constexpr unsigned last = 8 * sizeof(T) - 1;
        const T value = T(values[lane]);
        const LaneOf<T> count = counts[lane] < last ? counts[lane] : last;
        const T shifted = left ? value << count : value >> count;
        return LaneOf<T>(std::is_signed_v<T> || counts[lane] <= last ? shifted : 0);
    });
    return &instruction + 1;
}

Bits low_bits(Bits count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }
Bits joined(Bits low, Bits high) { return high << 32 | (low & 0xffffffff); }

bool decode_rare(Decoder& d) {
    const std::string_view name = d.name;
    const auto bind = [&](size_t sources, auto operation, std::initializer_list<Type> types = {}) {
        d.allow("l r wrap clamp");
        return bind_lane_by_lane(d, sources, operation, types);
    };
    using Self = const Instruction&;
    if (name == "popc")
        return bind(
            1, [](Self self, const Bits* in) { return std::popcount(extended(in[0], self.type)); });
    if (name == "clz") {
        return bind(1, [](Self self, const Bits* in) {
            return std::countl_zero(extended(in[0], self.type)) + 8 * self.type.bytes - 64;
        });
    }
    if (name == "brev") {
        return bind(1, [](Self self, const Bits* in) {
            Bits reversed = 0;
            for (unsigned i = 0; i < 8 * self.type.bytes; ++i)
                reversed = reversed << 1 | (in[0] >> i & 1);
            return reversed;
        });
    }
    if (name == "bfe") {
        return bind(3, [](Self self, const Bits* in) {
            const Bits value = extended(in[0], self.type), first = in[1] & 255,
                       length = in[2] & 255;
            const Bits field = self.type.kind == 's'
                                   ? std::int64_t(value) >> std::min<Bits>(first, 63)
                               : first < 64 ? value >> first
                                            : 0;
            const bool is_negative = self.type.kind == 's' && length != 0 &&
                                     (field >> std::min<Bits>(length - 1, 63) & 1) != 0;
            return is_negative ? field | ~low_bits(length) : field & low_bits(length);
        });
    }
    if (name == "bfi") {
        return bind(4, [](Self, const Bits* in) {
            const Bits first = in[2] & 255,
                       mask = low_bits(first + (in[3] & 255)) & ~low_bits(first);
            return (in[1] & ~mask) | (in[0] << first % 64 & mask);
        });
    }
    if (name == "prmt") {
        return bind(3, [](Self, const Bits* in) {
            Bits result = 0;
            for (int i = 0; i < 4; ++i) {
                const Bits selector = in[2] >> 4 * i,
                           byte = joined(in[0], in[1]) >> 8 * (selector & 7) & 255;
                result |= ((selector & 8) != 0 ? byte / 128 * 255 : byte) << 8 * i;
            }
            return result;
        });
    }
    if (name == "lop3") {
        return bind(4, [](Self, const Bits* in) {
            Bits result = 0;
            for (int row = 0; row < 8; ++row) {
                const auto term = [&](int i) { return (row >> (2 - i) & 1) != 0 ? in[i] : ~in[i]; };
                result |= (in[3] >> row & 1) != 0 ? term(0) & term(1) & term(2) : 0;
            }
            return result;
        });
    }
    if (name != "shf") return false;
    d.out.mode = int{d.has("l")} + 2 * int{d.has("clamp")};
    return bind(3, [](Self self, const Bits* in) {
        const Bits count = self.mode >= 2 ? std::min<Bits>(in[2], 32) : in[2] % 32;
        return joined(in[0], in[1]) >> (self.mode % 2 == 1 ? 32 - count : count);
    });
}

}  // namespace

bool decode_bits(Decoder& d) {
    constexpr std::string_view logic[] = {"and", "or", "xor", "not", "mov"};
    const std::string_view name = d.name;
    if (const auto* found = std::ranges::find(logic, name);
        d.out.type.kind == 'p' && found != std::end(logic)) {
        d.out.mode = int(found - logic);
        d.out.cost = 0;  // A comparison does it as well.
        return d.bind(combine_predicates, d.out.mode < 3 ? 2 : 1);
    }
    if (name == "and" || name == "or" || name == "xor" || name == "shr" || name == "shf")
        d.out.unit = Unit::Integer;
    if (name == "popc" || name == "clz" || name == "brev") d.out.unit = Unit::Special;
    if (name == "and") return bind_integers<2, false>(d, [](auto a, auto b) { return a & b; });
    if (name == "or") return bind_integers<2, false>(d, [](auto a, auto b) { return a | b; });
    if (name == "xor") return bind_integers<2, false>(d, [](auto a, auto b) { return a ^ b; });
    if (name == "not") return bind_integers<1, false>(d, [](auto a) { return ~a; });
    if (name == "shl")
        return d.bind(
            for_integer<false>(d.out.type, []<class T>(T) -> Handler { return shift<T, true>; }), 2,
            {d.out.type, u32});
    if (name == "shr")
        return d.bind(
            for_integer<true>(d.out.type, []<class T>(T) -> Handler { return shift<T, false>; }), 2,
            {d.out.type, u32});
    return decode_rare(d);
}

}  // namespace cuda_emulator
