// A warp's matrix instructions: `ldmatrix`, `stmatrix`, `movmatrix` and `mma`.
//
// Their unit is a matrix of 8 rows of 16 bytes, of which lane 4 r + c holds word c of row r.
#include "machine/matrices.h"

#include "machine/observer.h"

namespace cuda_emulator {
namespace {

// The two halves that a lane holds, as their rows and columns.
void each_half(bool transposed, const auto& action) {
    for (int half = 0; half < 64; ++half)
        transposed ? action(half, half % 8, half / 8) : action(half, half / 8, half % 8);
}

// As a shuffle does, these order the lanes' accesses.
void order_lanes(Warp& warp, const Instruction& instruction) {
    if (warp.block->dry_run == nullptr)
        announce(&Observer::lanes_met, warp, WarpCall{&instruction, warp.frame, ~0U}, ~0U);
}

// Lane 8 m + r gives the address of row r of matrix m.
const Instruction* move_matrices(Warp& warp, const Instruction& instruction) {
    if (warp.active != ~0U) return wait_for_warp(warp, instruction);
    const bool loads = instruction.results != 0;
    const int matrices = instruction.count - 1;
    const Value* fragment = instruction.operands + int{!loads};
    std::uint16_t rows[32][8];
    char* sources[32];
    Gather access{instruction.access, 16, ~0U >> (32 - 8 * matrices), -1, sources};
    each_lane(access.lanes, [&](int lane) {
        access.addresses[lane] = address_in(warp, instruction, instruction.results, lane);
        sources[lane] = reinterpret_cast<char*>(rows[lane]);
    });
    const Region* region = find_region(reinterpret_cast<const void*>(access.addresses[0]));
    if (region != nullptr && region->space != Space::Shared)
        fail_in(warp, instruction, 0, "bad-matrix",
                text("gave %s an address in global memory", loads ? "ldmatrix" : "stmatrix"),
                "it reaches only shared memory, so copy the tile there first");
    const auto each_element = [&](const auto& action) {
        for (int m = 0; m < matrices; ++m) {
            each_half(instruction.variant != 0, [&](int half, int row, int column) {
                action(warp.lanes<std::uint16_t>(fragment[m])[half], rows[8 * m + row][column]);
            });
        }
    };
    if (!loads) each_element([](std::uint16_t held, std::uint16_t& kept) { kept = held; });
    order_lanes(warp, instruction);
    access.locate(warp, instruction);
    order_lanes(warp, instruction);
    each_lane(access.lanes, [&](int lane) {
        loads ? std::memcpy(rows[lane], access.pointers[lane], 16)
              : std::memcpy(access.pointers[lane], rows[lane], 16);
    });
    if (loads) each_element([](std::uint16_t& held, std::uint16_t kept) { held = kept; });
    warp.block->executed += 50;
    return &instruction + 1;
}

const Instruction* transpose_matrix(Warp& warp, const Instruction& instruction) {
    if (warp.active != ~0U) return wait_for_warp(warp, instruction);
    std::uint16_t old[8][8];
    std::memcpy(old, warp.lanes<char>(instruction.operands[1]), sizeof old);
    each_half(true, [&](int half, int row, int column) {
        warp.lanes<std::uint16_t>(instruction.operands[0])[half] = old[row][column];
    });
    return &instruction + 1;
}

// The operands are the fragments D, A, B and C. `mode` is the number of A's registers.
const Instruction* multiply_matrices(Warp& warp, const Instruction& instruction) {
    if (warp.active != ~0U) return wait_for_warp(warp, instruction);
    warp.block->executed += instructions_in_product;
    if (warp.block->dry_run != nullptr) return &instruction + 1;
    const Value *results = instruction.all(), *of_a = results + instruction.results,
                *of_b = of_a + instruction.mode;
    Factors<16> a;
    Factors<8> b;
    Type type = instruction.source_type;
    unpack(warp, of_a, instruction.mode, type, a);
    if (instruction.variant != 0) type.kind = char(instruction.variant);
    unpack(warp, of_b, instruction.mode / 2, type, b);
    multiply_tile(warp, instruction, a, b, instruction.mode * 8 / int(type.bytes),
                  of_b + instruction.mode / 2, results);
    return &instruction + 1;
}

// mma.h puts this around a fragment's loads and stores, with its address and its rows' distance.
const Instruction* check_fragment(Warp& warp, const Instruction& instruction) {
    if (warp.active != ~0U) return wait_for_warp(warp, instruction);
    order_lanes(warp, instruction);
    if (instruction.count != 0 && warp.block->dry_run == nullptr)
        announce(&Observer::fragment_placed, warp, instruction);
    return &instruction + 1;
}

bool decode_warp_product(Decoder& d) {
    d.allow("sync aligned row col m16n8k4 m16n8k8 m16n8k16 m16n8k32");
    const int depth = 4 << std::max(d.which({"m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"}), 0);
    const size_t bytes = depth * d.out.source_type.bytes, sums = d.out.type.bytes;
    if (d.types.size() != 4 || d.types[1].bytes > 4 || d.types[3].bytes != sums || sums > 4 ||
        (bytes != 16 && bytes != 32) || d.text.opcode.find(".row.col") == std::string::npos)
        throw Unsupported();
    const size_t registers[] = {sums, bytes / 8, bytes / 16, sums};
    for (int i = 0; i < 4; ++i) add_fragment(d, d.operand(i), registers[i], i == 0);
    d.out.mode = int(bytes / 8);
    d.out.variant = static_cast<unsigned char>(d.types[2].kind);
    d.out.unit = Unit::Tensor;
    d.out.cost = float(bytes) / 32;
    d.out.run = multiply_matrices;
    return true;
}

}  // namespace

const Instruction* wait_for_warp(Warp& warp, const Instruction& instruction) {
    return go_on_with(warp, instruction, 0, nullptr);
}

void add_fragment(Decoder& d, const ptx::Operand& given, size_t registers, bool is_result) {
    const std::vector<ptx::Operand> all = given.items.empty() ? std::vector{given} : given.items;
    if (all.size() != registers) throw Unsupported();
    for (const ptx::Operand& one : all) {
        if (one.bytes == 8) throw Unsupported();
        is_result ? d.add_result(one) : d.add_source(one, u32);
    }
}

bool decode_matrix(Decoder& d) {
    Instruction& out = d.out;
    if (d.name == "mma") return decode_warp_product(d);
    if (d.name == "movmatrix") return out.unit = Unit::Shuffle, d.bind(transpose_matrix, 1);
    if (d.text.opcode == "wmma.fragment") {
        for (const ptx::Operand& one : d.text.operands) d.add_source(one, u64);
        out.unit = Unit::Free;
        out.mode = int(Collective::Index);
        out.run = check_fragment;
        return out.count == 0 || out.count == 3;
    }
    const bool loads = d.name == "ldmatrix";
    if (!loads && d.name != "stmatrix") return false;
    d.allow("sync aligned m8n8 x1 x2 x4 trans shared");
    const size_t matrices = 1 << std::max(d.which({"x1", "x2", "x4"}), 0);
    if (loads) add_fragment(d, d.operand(0), matrices, true);
    d.add_address(d.operand(int{loads}));
    if (!loads) add_fragment(d, d.operand(1), matrices, false);
    out.type = u32, out.mode = 4;
    out.variant = int{d.has("trans")};
    out.access = loads ? Access::Read : Access::Write;
    out.unit = Unit::Memory;
    out.run = move_matrices;
    return true;
}

}  // namespace cuda_emulator
