// The PTX parser, on its own. PTX_MUTANTS sets how many damaged texts it is given.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "ptx/module.h"

using namespace cuda_emulator::ptx;

namespace {

// The block after the loop comes first here, and the loop has two ways back.
const std::string sample = R"(.version 8.0
.visible .global .align 8 .u64 table[2] = {generic(tile)+4, 0xFF00(k)};
.extern .shared .align 16 .b8 tile[];
.visible .entry k(.param .u64 .ptr .align 1 k_0, .param .align 4 .b8 k_1[12]) .maxntid 64, 2
{
    .local .align 8 .b8 depot[24];
    .reg .pred %p<3>; .reg .b32 %r<9>; .reg .b64 %rd<4>;
    .loc 1 5 3 // a.cu:5:3
    mov.b64 %rd1, tile;
    bra.uni LOOP;
AFTER:
    ld.shared.b32 %r1, [%rd1]; ld.shared.b32 %r2, [%rd1+4]; ld.shared.b32 %r3, [%rd1+12];
    { .param .b32 in; st.param.b32 [in], 0f3F800000; call.uni (in), f, (in); }
    shfl.sync.up.b32 %r4|%p2, %r1, 1, 0, -1;
    ret;
LOOP:
    @%p1 bra AFTER;
    @!%p2 bra LOOP;
    @%p2 st.global.v2.b32 [%rd2+-8], {%r1, %r2};
    bra LOOP;
$L__func_end0:
})";

size_t position(const std::vector<Instruction>& code, std::string_view opcode) {
    return std::ranges::find(code, opcode, &Instruction::opcode) - code.begin();
}

}  // namespace

TEST_CASE("declarations get their places") {
    const Module module = parse(sample);
    const Function& kernel = module.functions.at("k");
    CHECK(kernel.error.empty());
    CHECK(kernel.most_threads == 128);
    CHECK(kernel.parameters.at(1).place == 8);
    CHECK(kernel.parameter_bytes == 20);
    CHECK(kernel.local_bytes == 28);
    CHECK(kernel.code.at(0).location == "a.cu:5:3");
    CHECK(module.variables.at("table").initialiser.at(0).name == "tile");
    CHECK(module.variables.at("table").initialiser.at(1).place == 1);
}

TEST_CASE("a loop comes before what follows it, and has one way back") {
    std::vector<Instruction> code = lay_out(parse(sample).functions.at("k").code);
    CHECK(position(code, "st.global.v2.b32") < position(code, "ld.shared.b32"));
    int ways_back = 0;
    for (size_t i = 0; i < code.size(); ++i) {
        for (const Operand& one : code[i].operands)
            ways_back += int{one.kind == Operand::Label && one.place <= i};
    }
    CHECK(ways_back == 1);
    join_shared_accesses(code);
    CHECK(code.at(position(code, "ld.joined.shared.b32")).operands[0].items.size() == 2);
    CHECK(code.at(position(code, "ld.shared.b32")).operands[1].bits == 12);
}

TEST_CASE("a damaged text is refused, or gives code whose branches stay inside it") {
    const char* wanted = std::getenv("PTX_MUTANTS");
    std::mt19937 random(1);
    int refused = 0, accepted = 0;
    for (long left = wanted != nullptr ? std::strtol(wanted, nullptr, 10) : 3000; left > 0;
         --left) {
        std::string text = sample;
        for (size_t edits = 1 + random() % 4; edits > 0 && !text.empty(); --edits) {
            const std::string piece = random() % 4 == 0
                                          ? std::string(1, char(random()))
                                          : text.substr(random() % text.size(), random() % 12);
            text.replace(random() % text.size(), random() % 50 == 0 ? text.size() : random() % 6,
                         piece);
        }
        try {
            const Module module = parse(text);
            for (const auto& [name, function] : module.functions) {
                if (!function.error.empty()) throw SyntaxError(function.error);
                std::vector<Instruction> code = lay_out(function.code);
                join_shared_accesses(code);
                const auto leaves = [&](const Instruction& one) {
                    return one.opcode == "bra" && one.operands.back().place >= code.size();
                };
                REQUIRE(std::ranges::none_of(code, leaves));
            }
            ++accepted;
        } catch (const SyntaxError&) {
            ++refused;
        }
    }
    CHECK(std::min(refused, accepted) > 100);
}
