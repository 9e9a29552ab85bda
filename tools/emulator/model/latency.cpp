#include "model/latency.h"

#include "model/card.h"

namespace cuda_emulator {
namespace {

constexpr double shared_latency_cycles = 30, shuffle_cycles = 25;

Chain latency_of(const Instruction& instruction, Latency::Memory memory) {
    const Card& c = *card();
    if (memory == Latency::Far) return {0, 1};
    if (instruction.unit == Unit::Free) return {};
    if (instruction.unit == Unit::Shuffle) return {shuffle_cycles * c.cycle_ns()};
    if (instruction.unit == Unit::Memory)
        return {memory == Latency::Shared ? shared_latency_cycles * c.cycle_ns() : c.l1_latency_ns};
    // A long sequence can overlap some of its own steps.
    return {(instruction.cost > 4 ? 0.7 * instruction.cost : instruction.cost) * c.chain_ns};
}

}  // namespace

void Chain::keep_longer(const Chain& other) {
    if (card() != nullptr && other.with(card()->l2_latency_ns) > with(card()->l2_latency_ns))
        *this = other;
}

void Latency::executed(const Warp& warp, const Instruction& instruction, Memory memory) {
    Timeline& own = warps_[warp.number];
    const auto ready = [&](const Value& value) -> Chain& {
        const size_t index = value.place / ptx::narrow_register;
        if (index >= own.ready.size()) own.ready.resize(2 * index + 1);
        return own.ready[index];
    };
    Chain start = own.began;
    for (int i = instruction.results; i < instruction.count; ++i) {
        if (instruction.operands[i].in_frame != 0)
            start.keep_longer(ready(instruction.operands[i]));
    }
    if (memory != None && !instruction.is_read_only) {
        Chain& stored = own.stored[int{memory == Shared}];
        start.keep_longer(stored);
        if (instruction.access != Access::Read) stored = start;
    }
    const Chain end = start + latency_of(instruction, memory);
    for (int i = 0; i < instruction.results; ++i) {
        if (instruction.operands[i].in_frame != 0) ready(instruction.operands[i]) = end;
    }
    if (instruction.unit == Unit::Free) return;
    own.last_issued.keep_longer(instruction.is_volatile && instruction.results != 0 ? end : start);
    if (instruction.cost > 4) own.began.keep_longer(end);  // It has branches of its own.
    own.cycles += instruction.cost;
    if (instruction.unit != Unit::Branch) return;
    own.began.keep_longer(start);
    if (instruction.targets[0] == nullptr || instruction.targets[0] > &instruction) return;
    own.began.ns += std::exchange(own.cycles, 0) * card()->cycle_ns();
    own.began.keep_longer(own.last_issued);
}

void Latency::wait(const Warp& warp, unsigned cycles) { warps_[warp.number].cycles += cycles; }

void Latency::pass_barrier() {
    Chain last;
    for (Timeline& warp : warps_) {
        last.keep_longer(warp.began + Chain{std::exchange(warp.cycles, 0) * card()->cycle_ns()});
        last.keep_longer(warp.last_issued);
    }
    for (Timeline& warp : warps_) warp.began = last + Chain{card()->barrier_ns};
}

Chain Latency::end_block() {
    pass_barrier();
    const Chain whole = warps_[0].began + Chain{-card()->barrier_ns};
    for (Timeline& warp : warps_) {
        warp.ready.clear();
        warp.began = warp.last_issued = warp.stored[0] = warp.stored[1] = {};
    }
    return whole;
}

}  // namespace cuda_emulator
