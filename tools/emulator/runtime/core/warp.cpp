// What the lanes of a warp do together. Lanes meet by operation and mask, from any branch.
#include "core/observer.h"

namespace cuda_emulator {
namespace {

bool is_shuffle(WarpOp op) { return op >= WarpOp::Shuffle && op <= WarpOp::ShuffleXor; }

// A shuffle that would leave its group of `width` lanes reads its own value.
int source_lane(WarpOp op, int own, int argument, int width) {
    const int first = own / width * width, step = argument & 31;
    const int lane = op == WarpOp::Shuffle       ? first + step % width
                     : op == WarpOp::ShuffleUp   ? own - step
                     : op == WarpOp::ShuffleDown ? own + step
                                                 : own ^ step;
    return lane >= first + width || (lane < first && op == WarpOp::ShuffleUp) ? own : lane;
}

long long combine(WarpOp op, long long a, long long b) {
    if (op == WarpOp::Min || op == WarpOp::Max) return (a < b) == (op == WarpOp::Min) ? a : b;
    return op == WarpOp::Add ? a + b : op == WarpOp::And ? a & b : op == WarpOp::Or ? a | b : a ^ b;
}

unsigned lanes_where(const Block& block, unsigned lanes, const auto& test) {
    unsigned found = 0;
    each_lane(lanes, [&](int lane) { found |= unsigned{test(*block.lane(lane).call)} << lane; });
    return found;
}

unsigned complete(const Block& block, unsigned group) {
    const WarpCall& first = *block.lane(__builtin_ctz(group)).call;
    long long common = first.op == WarpOp::ActiveMask ? group : first.value;
    if (first.op == WarpOp::Ballot)
        common = lanes_where(block, group, [](const WarpCall& call) { return call.value != 0; });
    if (first.op >= WarpOp::Add && first.op <= WarpOp::Xor) {
        each_lane(group & (group - 1), [&](int lane) {
            common = combine(first.op, common, block.lane(lane).call->value);
        });
    }
    each_lane(group, [&](int lane) {
        WarpCall& call = *block.lane(lane).call;
        call.result = common;
        if (call.op == WarpOp::Match)
            call.result = lanes_where(
                block, group, [&](const WarpCall& other) { return other.value == call.value; });
        if (!is_shuffle(call.op)) return;
        call.absent = (group >> call.lane & 1) == 0;
        call.result = call.absent ? 0 : block.lane(call.lane).call->value;
    });
    announce(&Observer::lanes_met, block, first, group);
    return group;
}

}  // namespace

unsigned complete_meeting(Block& block) {
    const WarpCall* earliest = nullptr;  // Lanes at an __activemask further on can still be joined.
    for (unsigned left = block.meeting; left != 0;) {
        const WarpCall& first = *block.lane(__builtin_ctz(left)).call;
        const unsigned group = lanes_where(block, left, [&](const WarpCall& call) {
            return call.op == first.op && call.mask == first.mask && call.stack == first.stack;
        });
        left &= ~group;
        if (first.op != WarpOp::ActiveMask) {
            if (group == (first.mask & block.alive[block.warp])) return complete(block, group);
        } else if (earliest == nullptr || first.lane < earliest->lane) {
            earliest = &first;
        }
    }
    if (earliest != nullptr) {
        return complete(block, lanes_where(block, block.meeting, [&](const WarpCall& call) {
                            return call.stack == earliest->stack;
                        }));
    }
    announce(&Observer::lanes_stuck, block);
    abandon_launch(cudaErrorLaunchFailure);
}

long long meet(WarpOp op, unsigned mask, long long value, int lane, int width) {
    if (running == nullptr) return value;
    const InMode runtime(Mode::Runtime);
    Thread& thread = *running;
    const int own = thread.id % 32;
    WarpCall call{op, mask, value, lane, width, __builtin_return_address(0)};
    if (op == WarpOp::ActiveMask) call.stack = here();
    if ((mask >> own & 1) == 0 || width < 1 || width > 32 || (width & (width - 1)) != 0) {
        announce(&Observer::bad_warp_call, call);
        return value;
    }
    if (is_shuffle(op)) call.lane = source_lane(op, own, lane, width);
    thread.call = &call;
    thread.block->meeting |= 1U << own;
    give_way();
    mode = Mode::Runtime;
    thread.call = nullptr;
    if (call.absent) announce(&Observer::read_absent_lane, call);
    return call.result;
}

}  // namespace cuda_emulator
