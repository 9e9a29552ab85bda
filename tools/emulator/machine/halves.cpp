// Arithmetic on floats of 16 bits, alone or in pairs. It is done in a double, and rounded once.
#include <cmath>

#include "cuda_fp16.h"
#include "machine/elementwise.h"

namespace cuda_emulator {

bool decode_halves(Decoder& d) {
    constexpr std::string_view names[] = {"add", "sub", "mul", "fma"};
    const auto* found = std::ranges::find(names, d.name);
    if (found == std::end(names) || !(d.has("f16") || d.has("f16x2"))) return false;
    d.allow("rn f16x2");
    d.out.type = {'f', d.has("f16") ? 2U : 4U};
    d.out.mode = int(found - names);
    return bind_lane_by_lane(
        d, d.name == "fma" ? 3 : 2, [](const Instruction& self, const std::uint64_t* in) {
            std::uint64_t packed = 0;
            for (unsigned shift = 0; shift < 8 * self.type.bytes; shift += 16) {
                const auto part = [&](int i) { return double(__ushort_as_half(in[i] >> shift)); };
                const double a = part(0), b = part(1),
                             results[] = {a + b, a - b, a * b, std::fma(a, b, part(2))};
                packed |= std::uint64_t{__half_as_ushort(__double2half(results[self.mode]))}
                          << shift;
            }
            return packed;
        });
}

}  // namespace cuda_emulator
