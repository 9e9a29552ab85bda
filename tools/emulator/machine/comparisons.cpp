// Comparing, and choosing by a predicate.
#include "machine/elementwise.h"

namespace cuda_emulator {
namespace {

// A comparison is the set of outcomes for which it is true.
constexpr int below = 1, equal = 2, above = 4, unordered = 8;

template <class T>
const Instruction* compare(Warp& warp, const Instruction& instruction) {
    const LaneOf<T>*a = warp.lanes<LaneOf<T>>(instruction.operands[1]),
          *b = warp.lanes<LaneOf<T>>(instruction.operands[2]);
    const auto where = [&](const auto& test) __attribute__((always_inline)) {
        unsigned mask = 0;
        for (int lane = 0; lane < 32; ++lane)
            mask |= -unsigned(test(T(a[lane]), T(b[lane]))) & lane_bits.of[lane];
        return mask;
    };
    const bool inverts = (instruction.mode & unordered) != 0;
    const int outcomes = inverts ? ~instruction.mode : instruction.mode;
    unsigned mask = 0;
    if ((outcomes & below) != 0) mask |= where(std::less());
    if ((outcomes & equal) != 0) mask |= where(std::equal_to());
    if ((outcomes & above) != 0) mask |= where(std::greater());
    warp.set_predicate(instruction.operands[0], inverts ? ~mask : mask);
    return &instruction + 1;
}

template <class T>
const Instruction* select(Warp& warp, const Instruction& instruction) {
    const T *a = warp.lanes<T>(instruction.operands[1]),
            *b = warp.lanes<T>(instruction.operands[2]);
    const unsigned mask = warp.predicate(instruction.operands[3]);
    warp.assign<T>(instruction.operands[0], [&](int lane) {
        const T first = a[lane], second = b[lane];
        return (mask & lane_bits.of[lane]) != 0 ? first : second;
    });
    return &instruction + 1;
}

}  // namespace

bool decode_comparison(Decoder& d) {
    const Type type = d.out.type;
    if (d.name == "selp") {
        d.out.unit = Unit::Integer;
        return d.bind(type.bytes == 8 ? select<std::uint64_t> : select<std::uint32_t>, 3,
                      {type, type, predicate_type});
    }
    if (d.name != "setp") return false;
    if (d.out.unit != Unit::Double) d.out.unit = Unit::Integer;
    d.allow("lt eq le gt ne ge num nan ltu equ leu gtu neu geu lo ls hi hs ftz");
    d.out.mode = std::max(d.which({"-", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu",
                                   "equ", "leu", "gtu", "neu", "geu"}),
                          d.which({"-", "lo", "-", "ls", "hi", "-", "hs"}));
    const auto choose = []<class T>(T) -> Handler { return compare<T>; };
    // Integers are never unordered, so one pass over the lanes will do.
    if (type.kind != 'f' && __builtin_popcount(d.out.mode) == 2) d.out.mode |= unordered;
    return d.bind(type.kind == 'f' ? for_float(type, choose) : for_integer<true>(type, choose), 2);
}

}  // namespace cuda_emulator
