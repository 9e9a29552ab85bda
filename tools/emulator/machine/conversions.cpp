// Moves, special registers, and conversions between types.
#include <bit>
#include <cfenv>
#include <cmath>

#include "machine/elementwise.h"
#include "machine/observer.h"

namespace cuda_emulator {
namespace {

const Instruction* move_address(Warp& warp, const Instruction& instruction) {
    const std::uint64_t* base = warp.lanes<std::uint64_t>(instruction.operands[1]);
    warp.assign<std::uint64_t>(instruction.operands[0],
                               [&](int lane) { return base[lane] + instruction.offset; });
    return &instruction + 1;
}

// `mov.b64 {low, high}, whole`, or the other way.
const Instruction* move_parts(Warp& warp, const Instruction& instruction) {
    const unsigned parts = instruction.count - 1, bits = 8 * instruction.type.bytes / parts;
    const Value* operands = instruction.operands;
    each_lane(warp.active, [&](int lane) {
        std::uint64_t whole = instruction.results > 1 ? warp.get(operands[parts], lane) : 0;
        for (unsigned i = 0; i < parts; ++i) {
            if (instruction.results > 1)
                warp.set(operands[i], lane, whole >> i * bits);
            else
                whole |= extended(warp.get(operands[1 + i], lane), {'u', bits / 8}) << i * bits;
        }
        if (instruction.results == 1) warp.set(operands[0], lane, whole);
    });
    return &instruction + 1;
}

// The commonest of those: `mov.b32 {low, high}, whole`. A result may be the source's register.
const Instruction* split_word(Warp& warp, const Instruction& instruction) {
    unsigned whole[32];
    std::copy_n(warp.lanes<unsigned>(instruction.operands[2]), 32, whole);
    for (const int i : {0, 1})
        warp.assign<unsigned>(instruction.operands[i],
                              [&](int lane) { return whole[lane] >> 16 * i; });
    return &instruction + 1;
}

constexpr std::string_view special_registers[] = {
    "%tid.x",       "%tid.y",       "%tid.z",
    "%ntid.x",      "%ntid.y",      "%ntid.z",
    "%ctaid.x",     "%ctaid.y",     "%ctaid.z",
    "%nctaid.x",    "%nctaid.y",    "%nctaid.z",
    "%laneid",      "%lanemask_eq", "%lanemask_lt",
    "%lanemask_le", "%lanemask_gt", "%lanemask_ge",
    "%warpid",      "%smid",        "%dynamic_smem_size",
    "WARP_SZ",      "%clock",       "%clock64",
    "%globaltimer"};
constexpr int first_clock = 22;

const Instruction* read_index(Warp& warp, const Instruction& instruction) {
    const Block& block = *warp.block;
    const int axis = instruction.mode % 3, which = instruction.mode / 3;
    if (which == 0) {
        warp.assign<unsigned>(instruction.operands[0],
                              [&](int lane) { return warp.thread_index[axis][lane]; });
    } else {
        const dim3 all = which == 1   ? block.launch.block
                         : which == 2 ? block.index
                                      : block.launch.grid;
        const unsigned value = axis == 0 ? all.x : axis == 1 ? all.y : all.z;
        warp.assign<unsigned>(instruction.operands[0], [&](int) { return value; });
    }
    return &instruction + 1;
}

// The clock moves when it is looked at, so that a kernel that spins on it ends.
const Instruction* read_special(Warp& warp, const Instruction& instruction) {
    const std::uint64_t clock = instruction.mode >= first_clock ? pass_cycles(warp, 1009) : 0;
    each_lane(warp.active, [&](unsigned lane) {
        const unsigned own = 1U << lane, lower = own - 1;
        const std::uint64_t values[] = {lane,
                                        own,
                                        lower,
                                        lower | own,
                                        ~(lower | own),
                                        ~lower,
                                        warp.number,
                                        0,
                                        warp.block->launch.shared_bytes,
                                        32,
                                        clock,
                                        clock,
                                        clock};
        warp.set(instruction.operands[0], int(lane), values[instruction.mode - 12]);
    });
    return &instruction + 1;
}

// Every address is generic, so `cvta` is a move too.
bool decode_move(Decoder& d) {
    d.out.unit = Unit::Free;
    const ptx::Operand &to = d.operand(0), &from = d.operand(1);
    if (to.kind == ptx::Operand::List || from.kind == ptx::Operand::List) {
        const size_t parts = to.items.size() + from.items.size();
        if ((parts != 2 && parts != 4) || d.out.type.bytes < parts) throw Unsupported();
        for (const ptx::Operand& part : to.items) d.add_result(part);
        to.items.empty() ? d.add_result(to) : d.add_source(from, d.out.type);
        for (const ptx::Operand& part : from.items) d.add_source(part, u32);
        d.out.run = to.items.size() == 2 && d.out.type.bytes == 4 ? split_word : move_parts;
    } else if (from.kind == ptx::Operand::Local) {
        d.add_result(to);
        d.add_address(from);
        d.out.run = move_address;
    } else if (const auto* special = std::ranges::find(special_registers, from.name);
               special != std::end(special_registers)) {
        d.add_result(to);
        d.out.mode = int(special - special_registers);
        d.out.run = d.out.mode < 12 ? read_index : read_special;
    } else {
        using Same = decltype([](auto a) { return a; });
        d.bind(d.out.type.bytes == 8 ? handler_for<std::uint64_t, 1, Same>()
                                     : handler_for<std::uint32_t, 1, Same>(),
               1);
    }
    return true;
}

bool decode_space_test(Decoder& d) {
    d.out.mode = d.which({"global", "shared", "const", "local"});
    const auto test = [](Warp& warp, const Instruction& self) {
        unsigned mask = 0;
        each_lane(warp.active, [&](int lane) {
            const std::uint64_t address = warp.get(self.operands[1], lane);
            const Region* region = find_region(reinterpret_cast<const void*>(address));
            const int space = region == nullptr                ? 3 * int{address >= local_window}
                              : region->space == Space::Shared ? 1
                                                               : 2 * int{region->constant};
            mask |= unsigned{space == self.mode} << lane;
        });
        warp.set_predicate(self.operands[0], mask);
        return &self + 1;
    };
    return d.bind(test, 1, {u64});
}

constexpr int to_whole_number = 4, clamps = 8;  // In `mode`, beside the rounding.

// Exact for every type, on both x86-64 and arm64.
long double number_in(std::uint64_t bits, Type type) {
    if (type.kind == 's') return std::int64_t(extended(bits, type));
    if (type.kind != 'f') return extended(bits, type);
    return float_in(bits, type);
}

// Takes the nearest float, and then one step if that lies on the wrong side.
std::uint64_t as_float(long double value, Type type, int rounding) {
    const std::uint64_t nearest =
        type.bytes == 4 ? bits_of(float(value)) : nearest_float(double(value), type);
    if (rounding == 0) return nearest;
    const long double size = std::fabs(number_in(nearest, type));
    const bool outwards = rounding == (value < 0 ? 2 : 3);
    return outwards ? nearest + (size < std::fabs(value) ? 1 : 0)
                    : nearest - (size > std::fabs(value) ? 1 : 0);
}

// From a float, it stops at the integer's ends, and NaN gives 0.
std::uint64_t convert(const Instruction& self, std::uint64_t bits) {
    const Type to = self.type;
    const int rounding = self.mode % 4;
    long double value = number_in(bits, self.source_type);
    if ((self.mode & to_whole_number) != 0) {
        const auto x = double(value);
        value = rounding == 0   ? std::rint(x)
                : rounding == 1 ? std::trunc(x)
                : rounding == 2 ? std::floor(x)
                                : std::ceil(x);
    }
    if (to.kind == 'f')
        return as_float((self.mode & clamps) == 0 ? value
                        : value > 0               ? std::min(value, 1.0L)
                                                  : 0,
                        to, rounding);
    if (self.source_type.kind != 'f' && (self.mode & clamps) == 0)
        return extended(extended(bits, self.source_type), to);
    const std::uint64_t highest =
        ~std::uint64_t{0} >> (64 - 8 * to.bytes + (to.kind == 's' ? 1 : 0));
    if (std::isnan(value))
        return to.bytes == 8 || self.source_type.bytes == 8 ? std::uint64_t{1} << (8 * to.bytes - 1)
                                                            : 0;
    if (value >= highest) return highest;
    if (value >= 0) return std::uint64_t(value);
    return to.kind != 's' ? 0 : -value > highest ? ~highest : std::uint64_t(std::int64_t(value));
}

template <class To, class From>
Handler cast() {
    return handler_for<From, 1, decltype([](From a) { return To(a); })>();
}

// The commonest, on registers of just their size.
Handler quick_conversion(const std::string& opcode) {
    if (opcode == "cvt.s64.s32") return cast<std::int64_t, std::int32_t>();
    if (opcode == "cvt.u64.u32") return cast<std::uint64_t, std::uint32_t>();
    if (opcode == "cvt.u32.u64") return cast<std::uint32_t, std::uint64_t>();
    if (opcode == "cvt.u32.u16" || opcode == "cvt.u16.u32")
        return cast<std::uint32_t, std::uint16_t>();
    if (opcode == "cvt.rn.f32.s32") return cast<float, std::int32_t>();
    if (opcode == "cvt.rn.f32.u32") return cast<float, std::uint32_t>();
    if (opcode == "cvt.f32.bf16")
        return handler_for<std::uint32_t, 1, decltype([](std::uint32_t a) { return a << 16; })>();
    if (opcode == "cvt.f64.f32") return cast<double, float>();
    return opcode == "cvt.rn.f32.f64" ? cast<float, double>() : nullptr;
}

}  // namespace

bool decode_conversion(Decoder& d) {
    if (d.name == "mov" || d.name == "cvta") return decode_move(d);
    if (d.name == "isspacep") return decode_space_test(d);
    if (d.name != "cvt") return false;
    const Type to = d.out.type, from = d.out.source_type;
    d.allow("rn rz rm rp rni rzi rmi rpi sat ftz");
    if (from.bytes == 0 || to.kind == 'p' || to.is_pair || (to.kind == 'f' && to.bytes == 1))
        throw Unsupported();
    // Between halves and floats, and from ints to floats, no special unit is needed.
    const bool is_simple = to.kind == 'f' && std::max(to.bytes, from.bytes) == 4 &&
                           (from.kind != 'f' || from.bytes != to.bytes);
    d.out.unit = to.kind != 'f' && from.kind != 'f' ? Unit::Free
                 : is_simple                        ? Unit::Integer
                                                    : Unit::Special;
    d.out.mode = std::max(d.which({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"}), 0) +
                 (d.has("sat") ? clamps : 0);
    const bool fits = (d.operand(0).bytes == 8) == (to.bytes == 8) &&
                      (d.operand(1).bytes == 8) == (from.bytes == 8);
    if (const Handler quick = fits ? quick_conversion(d.text.opcode) : nullptr)
        return d.bind(quick, 1, {from});
    return bind_lane_by_lane(
        d, 1, [](const Instruction& self, const std::uint64_t* in) { return convert(self, in[0]); },
        {from});
}

}  // namespace cuda_emulator
