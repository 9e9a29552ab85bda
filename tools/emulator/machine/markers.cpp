// The instructions that device_code.py adds to the checked build, for what PTX does not show.
#include <bit>

#include "machine/decoder.h"
#include "machine/observer.h"

namespace cuda_emulator {
namespace {

// Each has a value, a number and a name, or some of these.
template <class Tell>
bool bind_marker(Decoder& d, Tell) {
    d.add_source(d.operand(0), u64);
    d.out.run = [](Warp& warp, const Instruction& self) {
        const std::vector<ptx::Operand>& operands = self.text->operands;
        each_lane(warp.active, [&](int lane) {
            focus(warp, self, lane);
            Tell()(warp.get(self.operands[0], lane), operands[1].bits, operands[2]);
        });
        return &self + 1;
    };
    return d.text.operands.size() == 3;
}

const Instruction* note_return(Warp& warp, const Instruction& instruction) {
    warp.returned |= warp.active;
    each_lane(warp.active, [&](int lane) { warp.returned_at[lane] = &instruction; });
    if (warp.block->barriers_passed == 0) warp.block->early_return = &instruction;
    return &instruction + 1;
}

}  // namespace

bool decode_marker(Decoder& d) {
    using Bits = std::uint64_t;
    using Last = const ptx::Operand&;
    if (d.name != "mark" || d.function.build != Build::Checked) return false;
    if (d.has("return")) return d.out.run = note_return, true;
    if (d.has("index"))
        return bind_marker(d, [](Bits index, Bits bits, Last type) {
            announce(&Observer::index_passed_end, type.name.c_str(),
                     long(extended(index, {'s', unsigned(bits / 8)})));
        });
    if (d.has("misaligned")) {
        return bind_marker(d, [](Bits address, Bits alignment, Last type) {
            announce(&Observer::misaligned, reinterpret_cast<const void*>(address), alignment,
                     type.name.c_str());
        });
    }
    if (d.has("conversion")) {
        return bind_marker(d, [](Bits value, Bits bits, Last type) {
            announce(&Observer::bad_conversion,
                     bits == 32 ? std::bit_cast<float>(std::uint32_t(value))
                                : std::bit_cast<double>(value),
                     type.name.c_str());
        });
    }
    if (d.has("shift")) {
        return bind_marker(d, [](Bits count, Bits bits, Last count_bits) {
            announce(&Observer::bad_shift,
                     long(extended(count, {'s', unsigned(count_bits.bits / 8)})), int(bits));
        });
    }
    return d.has("array") && bind_marker(d, [](Bits address, Bits is_store, Last symbol) {
               announce(&Observer::named, symbol.name,
                        Access{reinterpret_cast<const void*>(address), 1,
                               is_store != 0 ? Access::Write : Access::Read, running->instruction});
           });
}

}  // namespace cuda_emulator
