// Hopper's `wgmma`: four warps multiply 64 rows by a tile in shared memory, 16 rows each.
#include "machine/matrices.h"
#include "machine/observer.h"
#include "machine/tensor_map.h"

namespace cuda_emulator {
namespace {

// Where a matrix lies in shared memory, from its descriptor.
class Tile {
public:
    Tile(Warp& warp, const Instruction& instruction, std::uint64_t descriptor, bool transposed)
        : start_(described_address((descriptor & 0x3fff) << 4, *warp.block)),
          leading_((descriptor >> 16 & 0x3fff) << 4),
          stride_((descriptor >> 32 & 0x3fff) << 4),
          base_((descriptor >> 49 & 7) << 7),
          swizzle_(descriptor >> 62 == 0 ? 16 : 256 >> (descriptor >> 62)),
          transposed_(transposed),
          region_(find_region(reinterpret_cast<const void*>(start_))) {
        if (region_ == nullptr)
            fail_in(
                warp, instruction, 0, "bad-matrix",
                "gave wgmma a tile that is in no __shared__ array",
                "a descriptor's lowest 14 bits are the tile's address in shared memory, over 16");
    }

    // Eight of its rows or columns are 16 pieces of 16 bytes. Such a piece goes along k, unless the
    // tile is transposed.
    std::uint64_t piece(unsigned eighth, unsigned number) const {
        const unsigned across = swizzle_ / 16, second = number / 8;
        const std::uint64_t at =
            swizzle_ == 16 ? eighth * stride_ + second * leading_
            : transposed_  ? eighth % across * 16 + eighth / across * leading_ + second * stride_
                           : eighth * stride_ + second * 16;
        return swizzled(start_ + at + number % 8 * swizzle_ - base_, swizzle_) + base_;
    }

    template <int count>
    void read(unsigned first_eighth, Type type, bool negated, Factors<count>& to) const {
        const int each = 16 / int(type.bytes);
        for (int number = 0; number < 2 * count; ++number) {
            const auto* at =
                reinterpret_cast<const void*>(piece(first_eighth + number / 16, number % 16));
            char bytes[20] = {};
            if (region_->holds(at, 16)) std::memcpy(bytes, region_->data + region_->offset(at), 16);
            for (int i = 0; i < each; ++i) {
                const int line = number / 16 * 8 + (transposed_ ? i : number % 8);
                const int k = transposed_ ? number % 16 : number / 8 % 2 * each + i;
                std::memcpy(&to.bits[k * count + line], bytes + i * type.bytes, 4);
            }
        }
        to.split(2 * each, type, negated);
    }

    // Tells the observers of every `step`th eighth, up to `end`.
    void announce_reads(Operation& product, unsigned eighth, unsigned step, unsigned end) const {
        for (; eighth < end; eighth += 2 * step) {
            Gather access{Access::Read, 16, eighth + step < end ? ~0U : 0xffff};
            each_lane(access.lanes, [&](int lane) {
                access.addresses[lane] = piece(eighth + lane / 16 * step, lane % 16);
            });
            access.locate(*product.warp, *product.instruction, &product.accesses);
        }
    }

private:
    std::uint64_t start_, leading_, stride_, base_;
    unsigned swizzle_;
    bool transposed_;
    const Region* region_;
};

enum Flag : std::uint8_t {
    NegatesA = 1,
    NegatesB = 2,
    TransposesA = 4,
    TransposesB = 8,
    HoldsA = 16
};

// The operands are the accumulators, twice, then whether to add to them, B's descriptor, and A's
// descriptor or fragment.
const Instruction* multiply_in_warpgroup(Warp& warp, const Instruction& instruction) {
    if (warp.active != ~0U) return wait_for_warp(warp, instruction);
    const Value *sums = instruction.all(), *rest = sums + 2 * instruction.results;
    const unsigned quarter = warp.number % 4, each = instruction.type.bytes,
                   tiles = instruction.results / each;
    const auto has = [&](Flag flag) { return (instruction.mode & flag) != 0; };
    const bool computes = warp.block->dry_run == nullptr;
    Operation product{Operation::Product, &warp, &instruction, ~0U, {}};
    Type type = instruction.source_type;
    Factors<16> a;
    Factors<8> b;
    if (has(HoldsA)) {
        if (computes) unpack(warp, rest + 2, 4, type, a, has(NegatesA));
    } else {
        const Tile rows(warp, instruction, warp.get(rest[2], 0), has(TransposesA));
        rows.announce_reads(product, 2 * quarter, 1, 2 * quarter + 2);
        if (computes) rows.read(2 * quarter, type, has(NegatesA), a);
    }
    const Tile columns(warp, instruction, warp.get(rest[1], 0), has(TransposesB));
    columns.announce_reads(product, quarter, 4, tiles);
    type.kind = char(instruction.variant);
    for (unsigned tile = 0; tile < tiles && computes; ++tile) {
        columns.read(tile, type, has(NegatesB), b);
        multiply_tile(warp, instruction, a, b, 32 / int(type.bytes),
                      (warp.predicate(rest[0]) & 1) != 0 ? sums + tile * each : nullptr,
                      sums + tile * each);
    }
    begin_operation(std::move(product));
    warp.block->executed += instructions_in_product * tiles;
    return &instruction + 1;
}

// The four warps' products end together, so one thread may speak for them all afterwards.
const Instruction* wait_for_products(Warp& warp, const Instruction& instruction) {
    if (warp.active != ~0U) return wait_for_warp(warp, instruction);
    wait_for_groups(warp, instruction);
    return meet_warpgroup(warp, instruction);
}

bool decode_warpgroup_product(Decoder& d) {
    const size_t at = d.text.opcode.find(".m64n"), results = d.operand(0).items.size();
    if (at == std::string::npos || d.types.size() != 3 || d.types[1].bytes > 4 || d.has("sp") ||
        d.has("satfinite") || d.out.type.bytes > 4)
        throw Unsupported();
    const size_t tiles = std::strtoul(&d.text.opcode[at + 5], nullptr, 10) / 8;
    if (tiles == 0 || results != tiles * d.out.type.bytes) throw Unsupported();
    const bool holds_a = d.operand(1).kind == ptx::Operand::List;
    for (const bool is_result : {true, false}) add_fragment(d, d.operand(0), results, is_result);
    d.add_source(d.operand(3), predicate_type);
    d.add_source(d.operand(2), u64);
    holds_a ? add_fragment(d, d.operand(1), 4, false) : d.add_source(d.operand(1), u64);
    const auto flag = [&](size_t index, std::uint64_t value, Flag found) {
        return index < d.text.operands.size() && d.operand(index).bits == value ? found : 0;
    };
    d.out.mode = flag(4, -1, NegatesA) | flag(5, -1, NegatesB) |
                 (holds_a ? HoldsA : flag(6, 1, TransposesA)) |
                 flag(holds_a ? 6 : 7, 1, TransposesB);
    d.out.variant = static_cast<unsigned char>(d.types[2].kind);
    d.out.unit = Unit::WarpgroupTensor;
    d.out.is_asynchronous = true;
    d.out.cost = float(tiles);
    d.out.run = multiply_in_warpgroup;
    return true;
}

}  // namespace

bool decode_warpgroup(Decoder& d) {
    if (d.name == "setmaxnreg") return d.bind_nothing();
    if (d.name != "wgmma") return false;
    if (d.has("mma_async")) return decode_warpgroup_product(d);
    if (d.has("fence")) return d.bind_nothing();
    d.allow("commit_group wait_group sync aligned");
    if (d.has("wait_group")) d.add_source(d.operand(0), u32);
    d.out.variant = Operation::Product;
    d.out.run = d.has("wait_group") ? wait_for_products : commit_group;
    return true;
}

}  // namespace cuda_emulator
