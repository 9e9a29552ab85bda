// What a warp's matrix instructions share with a warpgroup's.
#pragma once

#include "machine/tensor_core.h"

namespace cuda_emulator {

// One tile takes the emulator about as long as so many plain instructions.
constexpr unsigned instructions_in_product = 150;

// For a handler that finds lanes missing. It runs again once more have come.
const Instruction* wait_for_warp(Warp& warp, const Instruction& instruction);

void add_fragment(Decoder& d, const ptx::Operand& given, size_t registers, bool is_result);

// A fragment's registers go down the rows by eights, and then along k by 16 bytes.
template <int count>
void unpack(const Warp& warp, const Value* fragment, int registers, Type type, Factors<count>& to,
            bool negated = false) {
    const int each = 4 / int(type.bytes), down = count / 8;
    if (registers < 1 || each < 1) __builtin_unreachable();  // The decoder has checked the shape.
    for (int i = 0; i < registers; ++i) {
        const std::uint32_t* words = warp.lanes<std::uint32_t>(fragment[i]);
        for (int part = 0; part < each; ++part) {
#pragma GCC unroll 32
            for (int lane = 0; lane < 32; ++lane)
                to.bits[((i / down * 4 + lane % 4) * each + part) * count + i % down * 8 +
                        lane / 4] = words[lane] >> 8 * type.bytes * part;
        }
    }
    to.split(registers / down * 4 * each, type, negated);
}

}  // namespace cuda_emulator
