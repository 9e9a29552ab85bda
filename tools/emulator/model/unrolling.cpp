// NVIDIA's assembler unrolls short loops that count by a constant, even where its compiler has not.
#include <algorithm>

#include "model/assembler.h"

namespace cuda_emulator {
namespace {

Instruction* maker_of(const Value& value, std::span<Instruction> loop) {
    const auto found = std::ranges::find_if(loop, [&](const Instruction& one) {
        return one.results != 0 && value.in_frame != 0 && one.operands[0].place == value.place;
    });
    return found != loop.end() ? &*found : nullptr;
}

// The sum, the comparison and the branch that end it. Empty unless those are its only way out.
std::vector<Instruction*> counting_of(std::span<Instruction> loop) {
    std::vector<Instruction*> exits;
    for (Instruction& one : loop) {
        for (const Instruction* target : one.targets) {
            if (target == nullptr) continue;
            if (target <= &one && &one != &loop.back()) return {};  // It holds another loop.
            if (target > &loop.back()) exits.push_back(&one);
        }
    }
    Instruction* test = exits.size() == 1 ? maker_of(exits[0]->operands[0], loop) : nullptr;
    if (test == nullptr || test->text->name() != "setp") return {};
    Instruction *sum = maker_of(test->operands[1], loop),
                *bound = maker_of(test->operands[2], loop);
    if (sum == nullptr) std::swap(sum, bound);
    if (sum == nullptr || bound != nullptr || sum->text->name() != "add" ||
        sum->operands[2].in_frame != 0)
        return {};
    return {sum, test, exits[0]};
}

int passes_together(std::span<const Instruction> loop) {
    double size = 0;
    std::map<std::pair<std::string_view, std::string_view>, int> copies;
    int most_copies = 0;
    for (const Instruction& one : loop) {
        size +=
            one.unit == Unit::Free ? 0 : one.cost * (one.unit >= Unit::IntDivision ? 20.0 : 1.0);
        most_copies = std::max(most_copies, ++copies[{one.text->location, one.text->opcode}]);
    }
    if (most_copies >= 4) return size <= 15 ? 4 : 1;
    return size <= 16 ? 8 : size <= 50 ? 4 : 1;
}

}  // namespace

void unroll_loops(std::vector<Instruction>& code) {
    for (Instruction& last : code) {
        for (const Instruction* target : last.targets) {
            if (target == nullptr || target > &last) continue;
            const std::span loop(&code[target - code.data()], &last + 1);
            const int passes = passes_together(loop);
            for (Instruction* one : counting_of(loop))
                one->cost /= float(passes), last.unrolled = passes;
        }
    }
}

}  // namespace cuda_emulator
