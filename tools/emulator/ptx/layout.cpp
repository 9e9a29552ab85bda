// A weak topological order (Bourdoncle, 1993): a block follows all that lead to it, and a loop is
// in one piece, with one step back at its end.
#include <algorithm>
#include <utility>

#include "ptx/module.h"

namespace cuda_emulator::ptx {
namespace {

struct BasicBlock {
    std::vector<Instruction> body = {};
    Instruction last = {"bra"};
    std::vector<size_t> successors = {};
    // For Tarjan's search. Only blocks with no number yet are part of it.
    size_t number = 0, lowest = 0;
    bool on_stack = false;
};

bool ends_block(const Instruction& instruction) {
    const std::string_view name = instruction.name();
    return name == "bra" || name == "ret" || name == "exit" || name == "trap" || name == "brkpt";
}

class Layout {
public:
    // Block i begins at instruction i. Those that begin in the middle of another stay empty.
    explicit Layout(const std::vector<Instruction>& code) : blocks_(code.size() + 1) {
        std::vector<bool> is_target(code.size() + 1);
        for (const Instruction& one : code) {
            if (one.name() != "bra") continue;
            if (one.operands.size() != 1 || one.operands[0].kind != Operand::Label)
                throw SyntaxError("`bra` needs a label");
            is_target[one.operands[0].place] = true;
        }
        blocks_.back().last = {"ret"};
        for (size_t i = 0, begin = 0; i < code.size(); ++i) {
            Instruction one = code[i];
            const std::vector<Operand> guard = std::exchange(one.guard, {});
            const bool is_branch = one.name() == "bra";
            if (guard.empty() && !ends_block(one)) blocks_[begin].body.push_back(one);
            if (guard.empty() && !ends_block(one) && !is_target[i + 1] && i + 1 < code.size())
                continue;
            blocks_[begin].last = {"bra", guard, {}, one.location};
            size_t target = is_branch ? one.operands[0].place : i + 1;
            if (!is_branch && (ends_block(one) || !guard.empty())) {
                target = blocks_.size();
                blocks_.push_back(ends_block(one) ? BasicBlock{{}, one}
                                                  : BasicBlock{{one}, {"bra"}, {i + 1}});
            }
            blocks_[begin].successors = {target};
            if (!guard.empty()) blocks_[begin].successors.push_back(i + 1);
            begin = i + 1;
        }
        for (BasicBlock& block : blocks_) {
            for (size_t& next : block.successors) next = past_empty_blocks(next);
        }
    }

    std::vector<Instruction> code() {
        place({0});
        std::vector<size_t> start(blocks_.size());
        size_t count = 0;
        for (const size_t i : order_)
            start[i] = std::exchange(count, count + blocks_[i].body.size() + 1);
        std::vector<Instruction> all;
        for (const size_t i : order_) {
            BasicBlock& block = blocks_[i];
            for (const size_t next : block.successors)
                block.last.operands.push_back({.kind = Operand::Label, .place = start[next]});
            block.body.push_back(std::move(block.last));
            std::ranges::move(block.body, std::back_inserter(all));
        }
        return all;
    }

private:
    size_t past_empty_blocks(size_t i) const {
        for (int steps = 0;
             steps < 4 && blocks_[i].body.empty() && blocks_[i].successors.size() == 1; ++steps)
            i = blocks_[i].successors[0];
        return i;
    }

    // Adds the strongly connected components that `root` reaches, each after all that it leads to.
    // A component's first block is the one by which it was entered.
    void search(size_t root, std::vector<std::vector<size_t>>& components) {
        std::vector<size_t> stack;
        std::vector<std::pair<size_t, std::vector<size_t>>> path;  // With successors yet to try.
        const auto enter = [&](size_t i) {
            blocks_[i].number = blocks_[i].lowest = ++numbered_;
            blocks_[i].on_stack = true;
            stack.push_back(i);
            std::ranges::sort(path.emplace_back(i, blocks_[i].successors).second);
        };
        for (enter(root); !path.empty();) {
            auto& [i, untried] = path.back();
            BasicBlock& block = blocks_[i];
            if (!untried.empty()) {
                const BasicBlock& next = blocks_[untried.back()];
                if (next.on_stack) block.lowest = std::min(block.lowest, next.lowest);
                next.number == 0 ? enter(untried.back()) : untried.pop_back();
                continue;
            }
            if (block.lowest == block.number) {
                const auto first = std::find(stack.rbegin(), stack.rend(), i).base() - 1;
                for (const size_t member : components.emplace_back(first, stack.end()))
                    blocks_[member].on_stack = false;
                stack.erase(first, stack.end());
            }
            path.pop_back();
        }
    }

    void place(std::vector<size_t> roots) {
        std::vector<std::vector<size_t>> components;
        std::ranges::sort(roots, std::greater());
        for (const size_t root : roots) {
            if (blocks_[root].number == 0) search(root, components);
        }
        std::ranges::reverse(components);
        for (const std::vector<size_t>& members : components) {
            const size_t header = members[0], latch = blocks_.size();
            order_.push_back(header);
            if (members.size() == 1) continue;
            blocks_.push_back({{}, {"bra"}, {header}, ++numbered_});
            for (const size_t member : members) {
                std::ranges::replace(blocks_[member].successors, header, latch);
                if (member != header) blocks_[member].number = 0;
            }
            place(blocks_[header].successors);
            order_.push_back(latch);
        }
    }

    std::vector<BasicBlock> blocks_;
    std::vector<size_t> order_;
    size_t numbered_ = 0;
};

}  // namespace

std::vector<Instruction> lay_out(const std::vector<Instruction>& code) {
    return Layout(code).code();
}

}  // namespace cuda_emulator::ptx
