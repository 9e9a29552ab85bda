#include "machine/asynchrony.h"

#include "machine/observer.h"

namespace cuda_emulator {

Asynchrony& asynchrony_of(Block& block) {
    if (block.asynchrony == nullptr) block.asynchrony = std::make_unique<Asynchrony>();
    return *block.asynchrony;
}

const Operation& begin_operation(Operation given) {
    Block& block = *given.warp->block;
    Asynchrony& state = asynchrony_of(block);
    Operation& operation = state.in_flight[given.warp->number].emplace_back(std::move(given));
    operation.serial = ++state.operations;
    operation.barriers_passed = block.barriers_passed;
    if (operation.kind != Operation::BulkLoad)
        std::ranges::copy(state.committed[operation.warp->number][operation.kind],
                          operation.groups);
    for (WarpAccess& access : operation.accesses) access.sources = nullptr;
    announce_in(block, &AsynchronyListener::operation_began, operation);
    return operation;
}

void end_operations(Warp& warp, unsigned lanes, const Barrier* barrier,
                    const std::function<bool(Operation&, int)>& is_due) {
    asynchrony_of(*warp.block).in_flight[warp.number].remove_if([&](Operation& operation) {
        unsigned due = 0;
        each_lane(operation.lanes & lanes,
                  [&](int lane) { due |= unsigned{is_due(operation, lane)} << lane; });
        if (due != 0)
            announce_in(*warp.block, &AsynchronyListener::operation_ended, operation, due, barrier);
        return (operation.lanes &= ~due) == 0;
    });
}

const Instruction* commit_group(Warp& warp, const Instruction& instruction) {
    unsigned* committed = asynchrony_of(*warp.block).committed[warp.number][instruction.variant];
    each_lane(warp.active, [&](int lane) { ++committed[lane]; });
    return &instruction + 1;
}

// Its operand is how many of the latest groups may stay in flight.
const Instruction* wait_for_groups(Warp& warp, const Instruction& instruction) {
    const unsigned* committed =
        asynchrony_of(*warp.block).committed[warp.number][instruction.variant];
    end_operations(warp, warp.active, nullptr, [&](Operation& operation, int lane) {
        if (operation.kind != instruction.variant) return false;
        operation.missed_a_wait |= committed[lane] == operation.groups[lane];
        operation.groups_at_wait = committed[lane] - operation.groups[lane];
        return operation.groups_at_wait > warp.get(instruction.operands[0], lane);
    });
    return &instruction + 1;
}

}  // namespace cuda_emulator
