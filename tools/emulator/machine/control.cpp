// Branches, calls, barriers, and the end of a thread.
#include "machine/decoder.h"
#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {
namespace {

constexpr size_t deepest_call = 8192;

[[gnu::always_inline]] inline void count_block(Warp& warp, const Instruction& last) {
    Block& block = *warp.block;
    block.executed += last.length;
    if (block.executed >= block.next_tick) tick(warp, last);
}

[[gnu::always_inline]] inline const Instruction* go_to(Warp& warp, const Instruction& from,
                                                       const Instruction* target) {
    if (from.polls && target <= &from) {
        warp.idle += std::exchange(warp.changed_memory, false) ? 1 : 256;
        if (warp.idle >= 4096) return warp.idle = 0, park(warp, target, Path::Yielded);
    }
    return target < warp.first_waiting ? target : park(warp, target);
}

const Instruction* jump(Warp& warp, const Instruction& instruction) {
    count_block(warp, instruction);
    return go_to(warp, instruction, instruction.targets[0]);
}

const Instruction* branch(Warp& warp, const Instruction& instruction) {
    count_block(warp, instruction);
    const unsigned taken = warp.active & warp.predicate(instruction.operands[0]);
    if (taken == warp.active || taken == 0)
        return go_to(warp, instruction, instruction.targets[int{taken == 0}]);
    const int first = int{instruction.targets[1] < instruction.targets[0]};
    const unsigned earlier = first == 0 ? taken : warp.active & ~taken;
    warp.active &= ~earlier;
    park(warp, instruction.targets[1 - first]);
    warp.first_waiting = std::min(warp.first_waiting, instruction.targets[1 - first]);
    warp.active = earlier;
    return go_to(warp, instruction, instruction.targets[first]);
}

[[noreturn]] void crash(Warp& warp, const Instruction& instruction, const std::string& what) {
    focus(warp, instruction);
    faults.add(Report("crash", describe_thread() + " " + what));
    abandon_launch(cudaErrorLaunchFailure);
}

void copy_local(Warp& warp, unsigned lanes, const Frame& to, const ptx::Operand& target,
                const Frame& from, const ptx::Operand& source) {
    if (target.kind != ptx::Operand::Local || source.kind != ptx::Operand::Local) return;
    each_lane(lanes, [&](int lane) {
        for (size_t i = 0; i < std::min(target.bytes, source.bytes); ++i)
            *warp.local(to.local_begin + target.place + i, lane) =
                *warp.local(from.local_begin + source.place + i, lane);
    });
}

void enter(Warp& warp, const Instruction& call, Function* callee, unsigned lanes) {
    Frame& caller = *warp.frame;
    if (callee == nullptr || callee->source->is_kernel)
        crash(warp, call,
              "called an address that is no device function; the host's function pointers, and "
              "objects with virtual functions that the host made, mean nothing on a GPU");
    if (caller.depth == deepest_call ||
        caller.local_begin + callee->source->local_bytes > most_local_bytes)
        crash(warp, call, "ran out of stack");
    Frame& frame = new_frame(warp, *callee, &caller, lanes);
    frame.call = &call;
    const std::vector<ptx::Operand>&arguments = call_arguments(call),
          &parameters = callee->source->parameters;
    for (size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i)
        copy_local(warp, lanes, frame, parameters[i], caller, arguments[i]);
    warp.paths.push_back({callee->entry(), &frame, lanes});
}

const Instruction* call(Warp& warp, const Instruction& instruction) {
    count_block(warp, instruction);
    for (unsigned left = warp.active; left != 0;) {
        const std::uint64_t address = warp.get(instruction.operands[0], __builtin_ctz(left));
        unsigned same = 0;
        each_lane(left, [&](int lane) {
            same |= unsigned{warp.get(instruction.operands[0], lane) == address} << lane;
        });
        enter(warp, instruction, function_at(address, warp.frame->function->build), same);
        left &= ~same;
    }
    return nullptr;
}

const Instruction* end_threads(Warp& warp, const Instruction& instruction) {
    count_block(warp, instruction);
    warp.alive &= ~warp.active;
    warp.block->ended += __builtin_popcount(warp.active);
    warp.block->executed_at_end = warp.block->executed;
    return nullptr;
}

const Instruction* return_to_caller(Warp& warp, const Instruction& instruction) {
    count_block(warp, instruction);
    Frame& frame = *warp.frame;
    const std::vector<ptx::Operand>& results = frame.function->source->results;
    if (const ptx::Operand* result = call_result(*frame.call);
        result != nullptr && !results.empty())
        copy_local(warp, warp.active, *frame.caller, *result, frame, results[0]);
    frame.lanes &= ~warp.active;
    warp.paths.push_back({frame.call + 1, frame.caller, warp.active});
    return nullptr;
}

const Instruction* wait_for_block(Warp& warp, const Instruction& instruction) {
    warp.block->executed += 15;  // It takes about as long as so many other instructions.
    return park(warp, &instruction, Path::AtBarrier);
}

enum Vote : std::uint8_t { NoVote, Count, All, Any };

bool decode_barrier(Decoder& d) {
    d.allow("sync aligned cta red popc and or");
    d.out.mode = d.which({"popc", "and", "or"}) + 1;
    const bool votes = d.out.mode != NoVote;
    if (d.text.operands.size() != (votes ? 3 : 1) ||
        d.operand(int{votes}).kind != ptx::Operand::Integer)
        throw Unsupported();
    if (votes) d.add_result(d.operand(0)), d.add_source(d.operand(2), predicate_type);
    d.out.run = wait_for_block;
    return true;
}

bool decode_call(Decoder& d) {
    const ptx::Operand& callee = d.operand(d.operand(0).kind == ptx::Operand::List ? 1 : 0);
    if (callee.kind == ptx::Operand::Name &&
        find_function(*d.function.file, callee.name, d.function.build) == nullptr)
        return decode_library_call(d, callee.name);
    d.add_source(callee, u64);
    d.out.unit = Unit::Branch;
    d.out.run = call;
    return true;
}

}  // namespace

const std::vector<ptx::Operand>& call_arguments(const Instruction& call) {
    const std::vector<ptx::Operand>& operands = call.text->operands;
    return operands[std::min<size_t>(operands[0].kind == ptx::Operand::List ? 2 : 1,
                                     operands.size() - 1)]
        .items;
}

const ptx::Operand* call_result(const Instruction& call) {
    const std::vector<ptx::Operand>& results = call.text->operands[0].items;
    return results.empty() ? nullptr : results.data();
}

void release_barrier(Block& block) {
    unsigned votes = 0, threads = 0;
    const auto each_path = [&](const auto& action) {
        for (Warp& warp : block.warps) {
            for (Path& path : warp.paths) {
                warp.registers = address_of(path.frame->registers.data());
                warp.active = path.lanes;
                action(warp, path, *path.next);
            }
        }
    };
    each_path([&](Warp& warp, const Path& path, const Instruction& barrier) {
        if (barrier.mode == NoVote) return;
        const unsigned inverted = barrier.text->operands[2].negated ? ~0U : 0;
        votes += __builtin_popcount((warp.predicate(barrier.operands[1]) ^ inverted) & path.lanes);
        threads += __builtin_popcount(path.lanes);
    });
    each_path([&](Warp& warp, Path& path, const Instruction& barrier) {
        if (barrier.mode == Count)
            each_lane(path.lanes, [&](int lane) { warp.set(barrier.operands[0], lane, votes); });
        if (barrier.mode > Count)
            warp.set_predicate(barrier.operands[0],
                               (barrier.mode == All ? votes == threads : votes != 0) ? ~0U : 0);
        block.last_barrier = path.next++;
        path.state = Path::Ready;
    });
    ++block.barriers_passed;
}

bool decode_control(Decoder& d) {
    const std::string_view name = d.name;
    Instruction& out = d.out;
    if (name == "call") return decode_call(d);
    if ((name == "bar" || name == "barrier") && !d.has("warp")) return decode_barrier(d);
    if (name == "bra") {
        const bool has_condition = d.text.operands.size() == 3;
        if (has_condition) d.add_source(d.operand(0), predicate_type);
        for (int i = 0; i <= int{has_condition}; ++i)
            out.targets[i ^ int{has_condition && d.operand(0).negated}] =
                &d.function.code[d.operand(i + int{has_condition}).place];
        out.run = has_condition ? branch : jump;
        out.cost = int{has_condition};
    } else if (name == "ret" || name == "exit") {
        out.run = name == "exit" || d.function.source->is_kernel ? end_threads : return_to_caller;
    } else if (name == "trap") {
        out.run = [](Warp& warp, const Instruction& self) -> const Instruction* {
            crash(warp, self,
                  "trapped, or reached the end of a function that should return a value");
        };
    } else if (name == "brkpt") {
        out.run = [](Warp& warp, const Instruction& self) -> const Instruction* {
            crash(warp, self, "called __trap");
        };
    } else if (name == "nanosleep") {
        d.add_source(d.operand(0), u32);
        out.run = [](Warp& warp, const Instruction& self) {
            pass_cycles(warp, warp.get(self.operands[0], __builtin_ctz(warp.active)));
            return &self + 1;
        };
        return true;
    } else {
        return false;
    }
    out.unit = Unit::Branch;
    return true;
}

}  // namespace cuda_emulator
