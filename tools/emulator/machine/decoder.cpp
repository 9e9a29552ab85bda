#include "machine/decoder.h"

#include <algorithm>
#include <bit>

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {
namespace {

struct alignas(64) Constant {
    std::uint64_t lanes[32];
};
EMULATOR_STATE std::map<std::uint64_t, Constant> constant_pool;
EMULATOR_STATE std::vector<const Instruction*> all_instructions;
Constant discarded;  // Where the result `_` goes.

Value constant(std::uint64_t bits, bool is_wide) {
    if (!is_wide) bits = (bits & 0xffffffff) * 0x100000001;
    Constant& repeated = constant_pool[bits];
    std::ranges::fill(repeated.lanes, bits);
    return {address_of(&repeated), 0, is_wide};
}

constexpr Value local_base{0, ~std::uintptr_t{0}, true};

const Instruction* refuse_instruction(Warp& warp, const Instruction& instruction) {
    focus(warp, instruction);
    const ptx::Instruction& text = *instruction.text;
    const auto unknown = std::ranges::find(text.operands, ptx::Operand::Name, &ptx::Operand::kind);
    std::string what = "the PTX instruction `" + text.opcode + "`";
    if (text.operands.size() == 1 && text.operands[0].kind == ptx::Operand::Text)
        what = "this PTX: " + text.operands[0].name;
    if (unknown != text.operands.end())
        what = text.name() == "call"
                   ? "the function `" + demangled(unknown->name) + "`, which no device code defines"
                   : what + " with `" + demangled(unknown->name) + "`";
    faults.add(Report("unsupported", "the emulator cannot run " + what));
    abandon_launch(cudaErrorNotSupported);
}

void decode(Function& function, const ptx::Instruction& text, Instruction& out) {
    try {
        Decoder decoder(function, text, out);
        for (const auto family :
             {decode_memory, decode_partial_barrier, decode_control, decode_async_copy,
              decode_matrix, decode_warpgroup, decode_halves, decode_arithmetic, decode_bits,
              decode_comparison, decode_conversion, decode_collective, decode_marker}) {
            if (family(decoder) && out.run != nullptr) return;
        }
    } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch)
    }
    out = {.run = refuse_instruction, .text = &text, .function = &function};
}

// A loop that reads a volatile or does an atomic may be waiting for another thread. If it stores
// nothing and its address stays the same, such a read surely is.
void find_polls(std::span<Instruction> loop) {
    const auto is_atomic = [](const Instruction& one) { return one.access > Access::Write; };
    const bool has_atomic = std::ranges::any_of(loop, is_atomic);
    for (Instruction& one : loop) {
        one.precedes_atomic |= has_atomic;
        loop.back().polls |= is_atomic(one) || (one.is_volatile && one.access == Access::Read);
        if (!one.is_volatile || one.access != Access::Read) continue;
        one.polls |= std::ranges::none_of(loop, [&](const Instruction& other) {
            return other.access == Access::Write || other.text->name() == "bar" ||
                   (other.results != 0 &&
                    other.operands[0].place == one.operands[one.results].place);
        });
    }
}

// While a `wgmma` is in flight, any instruction may be one that uses its registers too soon.
void watch_every_step(std::vector<Instruction>& code) {
    for (Instruction& one : code) {
        one.unwatched = std::exchange(one.run, [](Warp& warp, const Instruction& self) {
            const Asynchrony* state = warp.block->asynchrony.get();
            if (state != nullptr && std::ranges::count(state->in_flight[warp.number],
                                                       Operation::Product, &Operation::kind) != 0)
                announce(&Observer::stepping, warp, self);
            return self.unwatched(warp, self);
        });
    }
}

// What the checks must know of each instruction's surroundings.
void analyse(std::vector<Instruction>& code) {
    bool atomic_follows = false;
    std::set<std::uintptr_t> computed_with;
    for (const Instruction& one : code) {
        for (int i = one.results; i < (one.access == Access::Write ? 1 : one.count); ++i)
            computed_with.insert(one.all()[i].place);
    }
    for (size_t i = code.size(); i-- > 0;) {
        Instruction& one = code[i];
        one.precedes_atomic |= atomic_follows;
        atomic_follows |= one.access > Access::Write || one.text->name() == "call";
        one.only_copies =
            one.unit != Unit::WarpgroupTensor &&
            std::none_of(one.all(), one.all() + one.results,
                         [&](const Value& result) { return computed_with.contains(result.place); });
        for (const Instruction* target : one.targets) {
            if (target != nullptr && target <= &one)
                find_polls(std::span(code).first(i + 1).subspan(target - code.data()));
        }
    }
}

}  // namespace

Decoder::Decoder(Function& function, const ptx::Instruction& text, Instruction& out)
    : function(function), text(text), out(out) {
    out.text = &text;
    out.function = &function;
    for (size_t at = 0; (at = text.opcode.find('.', at)) != std::string::npos;) {
        const std::string word = text.opcode.substr(at + 1, text.opcode.find('.', at + 1) - at - 1);
        const auto bytes = unsigned(ptx::size_of_type(word));
        const bool is_bf16 = word.starts_with("bf");
        if (word == "pred") types.push_back(predicate_type);
        if (bytes != 0)
            types.push_back(
                {is_bf16 || word == "tf32" ? 'f' : word[0], bytes, is_bf16, word.ends_with("x2")});
        ++at;
    }
    if (!types.empty()) out.type = types[0];
    if (types.size() > 1) out.source_type = types[1];
    if (out.type.kind == 'f' && out.type.bytes == 8) out.unit = Unit::Double;
}

int Decoder::which(std::initializer_list<std::string_view> modifiers) const {
    const auto* found =
        std::ranges::find_if(modifiers, [&](std::string_view one) { return has(one); });
    return found != modifiers.end() ? int(found - modifiers.begin()) : -1;
}

void Decoder::allow(std::string_view spaced_modifiers) const {
    const std::string allowed = " pred " + std::string(spaced_modifiers) + " ";
    for (size_t at = 0; (at = text.opcode.find('.', at)) != std::string::npos; ++at) {
        const std::string word =
            text.opcode.substr(at + 1, text.opcode.find_first_of(".:", at + 1) - at - 1);
        if (ptx::size_of_type(word) == 0 && allowed.find(" " + word + " ") == std::string::npos)
            throw Unsupported();
    }
}

const ptx::Operand& Decoder::operand(size_t index) const {
    if (index >= text.operands.size()) throw Unsupported();
    return text.operands[index];
}

void Decoder::add(Value value) {
    if (out.count == std::size(out.operands))
        out.many_operands.assign(out.operands, out.operands + out.count);
    out.count < std::size(out.operands) ? void(out.operands[out.count] = value)
                                        : out.many_operands.push_back(value);
    ++out.count;
}

void Decoder::add_result(const ptx::Operand& operand) {
    if (operand.kind != ptx::Operand::Register && operand.name != "_") throw Unsupported();
    add(operand.name == "_" ? Value{address_of(&discarded)}
                            : Value{operand.place, local_base.in_frame, operand.bytes == 8});
    ++out.results;
}

void Decoder::add_source(const ptx::Operand& operand, Type type) {
    std::uint64_t bits = operand.bits;
    if (operand.negated && name != "bra" && name != "bar" && name != "barrier" && name != "vote")
        throw Unsupported();
    switch (operand.kind) {
        case ptx::Operand::Register:
            return add({operand.place, local_base.in_frame, operand.bytes == 8});
        case ptx::Operand::Integer:
            if (type.kind == 'p') bits = bits != 0 ? ~std::uint64_t{0} : 0;
            if (type.kind == 'f') throw Unsupported();
            break;
        case ptx::Operand::Float:
            if (type.bytes == 8)
                bits =
                    std::bit_cast<std::uint64_t>(double(std::bit_cast<float>(std::uint32_t(bits))));
            break;
        case ptx::Operand::Double:
            if (type.bytes == 4)
                bits = std::bit_cast<std::uint32_t>(float(std::bit_cast<double>(bits)));
            break;
        case ptx::Operand::Parameter:
            bits += parameter_window + operand.place;
            break;
        case ptx::Operand::Name:
            bits += address_of_symbol(*function.file, operand.name, function.build);
            if (bits == operand.bits) throw Unsupported();
            break;
        default:
            throw Unsupported();
    }
    add(constant(bits, type.bytes == 8));
}

void Decoder::add_address(const ptx::Operand& operand) {
    const bool is_local = operand.kind == ptx::Operand::Local;
    is_local ? add(local_base) : add_source(operand, u64);
    out.offset = is_local                                 ? operand.place + operand.bits
                 : operand.kind == ptx::Operand::Register ? operand.bits
                                                          : 0;
    (out.many_operands.empty() ? out.operands[out.count - 1] : out.many_operands.back()).offset =
        int(out.offset);
}

bool Decoder::bind_nothing() {
    out.unit = Unit::Free;
    out.run = [](Warp&, const Instruction& self) { return &self + 1; };
    return true;
}

bool Decoder::bind(Handler handler, size_t sources, std::initializer_list<Type> types) {
    if (handler == nullptr || text.operands.size() != 1 + sources) throw Unsupported();
    out.run = handler;
    add_result(operand(0));
    for (size_t i = 0; i < sources; ++i)
        add_source(operand(1 + i), i < types.size() ? types.begin()[i] : out.type);
    return true;
}

const Instruction* Function::entry() {
    if (!code.empty()) return code.data();
    const auto unreadable = [&](const std::string& why) {
        text = {{"", {{.kind = ptx::Operand::Text, .name = why}}, {}, source->error_location}};
    };
    try {
        source->error.empty() ? void(text = ptx::lay_out(source->code)) : unreadable(source->error);
    } catch (const ptx::SyntaxError& failure) {
        unreadable(failure.what());
    }
    if (build == Build::Optimised) ptx::join_shared_accesses(text);
    code.resize(text.size());
    unsigned length = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        decode(*this, text[i], code[i]);
        code[i].id = all_instructions.size();
        all_instructions.push_back(&code[i]);
        ++length;
        if (code[i].unit == Unit::Branch) code[i].length = std::exchange(length, 0);
    }
    analyse(code);
    if (build == Build::Checked &&
        std::ranges::count(code, Unit::WarpgroupTensor, &Instruction::unit) != 0)
        watch_every_step(code);
    return code.data();
}

const Instruction& instruction_with_id(unsigned id) { return *all_instructions[id]; }

}  // namespace cuda_emulator
