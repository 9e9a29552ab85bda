#include "machine/collectives.h"

#include <bit>

#include "machine/decoder.h"
#include "machine/observer.h"

namespace cuda_emulator {
namespace {

bool is_shuffle(Collective operation) {
    return operation >= Collective::Up && operation <= Collective::Index;
}
bool is_vote(Collective operation) {
    return operation >= Collective::Ballot && operation <= Collective::Uniform;
}

std::uint64_t reduced(const WarpCall& call, std::uint64_t a, std::uint64_t b) {
    const bool is_less = std::int64_t(a) < std::int64_t(b);
    const std::uint64_t results[] = {a + b, is_less ? a : b, is_less ? b : a, a & b, a | b, a ^ b};
    return results[int(call.operation()) - int(Collective::Add)];
}

void deliver(Warp& warp, const WarpCall& call, unsigned lane) {
    const Instruction& instruction = *call.instruction;
    warp.registers = address_of(call.frame->registers.data());
    const auto set_predicate = [&](const Value& to, bool value) {
        warp.predicate(to) =
            (warp.predicate(to) & ~lane_bits.of[lane]) | (value ? lane_bits.of[lane] : 0);
    };
    if (instruction.results == 2) set_predicate(instruction.operands[1], call.in_range);
    if (instruction.results == 0) return;
    instruction.type.kind == 'p' ? set_predicate(instruction.operands[0], call.result != 0)
                                 : warp.set(instruction.operands[0], lane, call.result);
}

void complete(Warp& warp, WarpCall (&calls)[32], unsigned group) {
    const WarpCall& first = calls[__builtin_ctz(group)];
    const Collective operation = first.operation();
    const auto where = [&](const auto& test) {
        unsigned found = 0;
        each_lane(group, [&](int lane) { found |= unsigned{test(calls[lane].value)} << lane; });
        return found;
    };
    std::uint64_t common = first.value;
    if (is_vote(operation)) {
        const unsigned ballot = where([](std::uint64_t vote) { return vote != 0; });
        const unsigned results[] = {ballot, ballot == group, ballot != 0,
                                    ballot == group || ballot == 0};
        common = results[int(operation) - int(Collective::Ballot)];
    }
    if (operation >= Collective::Add)
        each_lane(group & (group - 1),
                  [&](int lane) { common = reduced(first, common, calls[lane].value); });
    const bool is_checked = warp.block->dry_run == nullptr;
    if (is_checked) announce(&Observer::lanes_met, warp, first, group);
    each_lane(group, [&](int lane) {
        WarpCall& call = calls[lane];
        const bool is_absent = is_shuffle(operation) && (group >> call.source & 1) == 0;
        call.result = operation == Collective::Match
                          ? where([&](std::uint64_t other) { return other == call.value; })
                      : !is_shuffle(operation) ? common
                      : is_absent              ? 0
                                               : calls[call.source].value;
        if (is_absent && is_checked) {
            warp.frame = call.frame;
            focus(warp, *call.instruction, lane);
            announce(&Observer::read_absent_lane, call);
        }
        deliver(warp, call, lane);
    });
}

// A lane whose call makes no sense keeps its own value, and waits for none.
const Instruction* meet(Warp& warp, const Instruction& instruction) {
    const Path path{&instruction, warp.frame, warp.active};
    WarpCall calls[32];
    unsigned valid = 0, whole = 0;
    each_lane(warp.active, [&](int lane) {
        WarpCall& call = calls[lane] = call_of(warp, path, lane);
        whole |= unsigned{(call.mask & warp.alive) == warp.active} << lane;
        if ((call.mask >> lane & 1) != 0 && call.width <= 32 &&
            std::has_single_bit(unsigned(call.width)))
            return void(valid |= 1U << lane);
        focus(warp, instruction, lane);
        if (warp.block->dry_run == nullptr) announce(&Observer::bad_warp_call, call);
        call.result = call.value;
        deliver(warp, call, lane);
    });
    if ((valid & whole) == warp.active) return complete(warp, calls, warp.active), &instruction + 1;
    if (valid != 0) warp.paths.push_back({&instruction, warp.frame, valid, Path::AtCollective});
    if (valid != warp.active)
        warp.paths.push_back({&instruction + 1, warp.frame, warp.active & ~valid});
    return nullptr;
}

// Most shuffles are of a whole warp, and have no groups.
const Instruction* shuffle(Warp& warp, const Instruction& instruction) {
    const Value* sources = instruction.operands + 1;
    const auto operation = Collective(instruction.mode);
    const unsigned *steps = warp.lanes<unsigned>(sources[1]),
                   *limits = warp.lanes<unsigned>(sources[2]),
                   *masks = warp.lanes<unsigned>(sources[3]);
    unsigned unusual = ~warp.active, values[32];
    for (int lane = 0; lane < 32; ++lane) unusual |= ~masks[lane] | (limits[lane] ^ 31);
    if (unusual != 0) return meet(warp, instruction);
    if (warp.block->dry_run == nullptr && settings().checks)
        announce(&Observer::lanes_met, warp, WarpCall{&instruction, warp.frame, ~0U}, ~0U);
    std::copy_n(warp.lanes<unsigned>(sources[0]), 32, values);
    const unsigned flipped = operation == Collective::Butterfly ? 31 : 0,
                   added = operation == Collective::Down ? 31 : 0;
    unsigned from[32];
    for (unsigned lane = 0; lane < 32; ++lane) {
        const unsigned source = (steps[lane] % 32 ^ (lane & flipped)) + (lane & added);
        from[lane] = source < 32 ? source : lane;
    }
    warp.assign<unsigned>(instruction.operands[0], [&](int lane) { return values[from[lane]]; });
    return &instruction + 1;
}

const Instruction* active_mask(Warp& warp, const Instruction& instruction) {
    warp.assign<unsigned>(instruction.operands[0], [&](int) { return warp.active; });
    return &instruction + 1;
}

// The lowest lane of the mask is the one.
const Instruction* elect(Warp& warp, const Instruction& instruction) {
    const unsigned mask =
        warp.get(instruction.operands[2], __builtin_ctz(warp.active)) & warp.alive;
    warp.assign<unsigned>(instruction.operands[0], [&](int) { return std::countr_zero(mask); });
    warp.set_predicate(instruction.operands[1], mask & -mask);
    return &instruction + 1;
}

}  // namespace

// A shuffle that would leave its group of lanes reads its own value.
WarpCall call_of(Warp& warp, const Path& path, int lane) {
    const Instruction& instruction = *path.next;
    const Value* sources = instruction.operands + instruction.results;
    warp.registers = address_of(path.frame->registers.data());
    WarpCall call{&instruction, path.frame,
                  unsigned(warp.get(instruction.operands[instruction.count - 1], lane))};
    const Collective operation = call.operation();
    if (operation == Collective::Sync) return call;
    call.value = is_vote(operation) ? (warp.predicate(sources[0]) >> lane & 1) ^
                                          unsigned { instruction.text->operands[1].negated }
                                    : extended(warp.get(sources[0], lane), instruction.type);
    if (!is_shuffle(operation)) return call;
    const int step = int(warp.get(sources[1], lane) & 31), packed = int(warp.get(sources[2], lane));
    const int group_bits = packed >> 8 & 31, first = lane & group_bits,
              limit = first | (packed & 31 & ~group_bits);
    const int source = operation == Collective::Up          ? lane - step
                       : operation == Collective::Down      ? lane + step
                       : operation == Collective::Butterfly ? lane ^ step
                                                            : first | (step & ~group_bits);
    call.width = 32 - (packed >> 8);
    call.in_range = operation == Collective::Up ? source >= limit : source <= limit;
    call.source = call.in_range ? source : lane;
    return call;
}

bool complete_collective(Warp& warp) {
    WarpCall calls[32];
    unsigned waiting = 0;
    for (const Path& path : warp.paths) {
        if (path.state != Path::AtCollective) continue;
        each_lane(path.lanes, [&](int lane) { calls[lane] = call_of(warp, path, lane); });
        waiting |= path.lanes;
    }
    unsigned completed = 0;
    for (unsigned left = waiting; left != 0;) {
        const WarpCall& first = calls[__builtin_ctz(left)];
        unsigned group = 0;
        each_lane(left, [&](int lane) { group |= unsigned{calls[lane].meets(first)} << lane; });
        left &= ~group;
        if (group != (first.mask & warp.alive)) continue;
        complete(warp, calls, group);
        completed |= group;
    }
    for (size_t i = warp.paths.size(); i-- > 0;) {
        const Path path = warp.paths[i];
        if ((path.lanes & completed) != 0)
            warp.paths.push_back({path.next + 1, path.frame, path.lanes & completed});
        warp.paths[i].lanes &= ~completed;
    }
    std::erase_if(warp.paths, [](const Path& path) { return path.lanes == 0; });
    return completed != 0;
}

bool decode_collective(Decoder& d) {
    const std::string_view name = d.name;
    if (name == "activemask") return d.bind(active_mask, 0);
    if (name == "elect") {
        for (const ptx::Operand& result : d.operand(0).items) d.add_result(result);
        d.add_source(d.operand(1), u32);
        return d.out.run = elect, d.out.count == 3;
    }
    const bool syncs = name == "bar" && d.has("warp");
    const auto [first, found] =
        name == "shfl"    ? std::pair(Collective::Up, d.which({"up", "down", "bfly", "idx"}))
        : name == "vote"  ? std::pair(Collective::Ballot, d.which({"ballot", "all", "any", "uni"}))
        : name == "match" ? std::pair(Collective::Match, d.which({"any"}))
        : name == "redux"
            ? std::pair(Collective::Add, d.which({"add", "min", "max", "and", "or", "xor"}))
            : std::pair(Collective::Sync, syncs ? 0 : -1);
    if (found < 0 || !d.has("sync")) return false;
    const size_t count = syncs ? 1 : name == "shfl" ? 5 : 3;
    if (d.text.operands.size() != count || (!syncs && d.out.type.bytes == 0) ||
        d.out.type.kind == 'f')
        throw Unsupported();
    if (!syncs) {
        for (const ptx::Operand& result :
             d.operand(0).items.empty() ? std::vector{d.operand(0)} : d.operand(0).items)
            d.add_result(result);
    }
    for (size_t i = syncs ? 0 : 1; i < count; ++i)
        d.add_source(d.operand(i), i != 1 ? u32 : name == "vote" ? predicate_type : d.out.type);
    d.out.mode = int(first) + found;
    d.out.unit = syncs ? Unit::Arithmetic : Unit::Shuffle;
    d.out.run = name == "shfl" && found != 0 && d.out.results == 1 ? shuffle : meet;
    return true;
}

}  // namespace cuda_emulator
