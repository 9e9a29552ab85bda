// What the lanes of a warp do together. Lanes meet by operation and mask, from any branch.
#pragma once

#include "machine/instruction.h"

namespace cuda_emulator {

enum class Collective : std::uint8_t {
    Sync,
    Up,
    Down,
    Butterfly,
    Index,
    Ballot,
    All,
    Any,
    Uniform,
    Match,
    Add,
    Min,
    Max,
    And,
    Or,
    Xor
};

// One lane's part.
struct WarpCall {
    const Instruction* instruction = nullptr;
    Frame* frame = nullptr;
    unsigned mask = 0;
    std::uint64_t value = 0, result = 0;
    int source = 0, width = 32;  // A shuffle's: the lane that it reads.
    bool in_range = true;

    Collective operation() const { return Collective(instruction->mode); }
    bool meets(const WarpCall& other) const {
        return operation() == other.operation() && mask == other.mask;
    }
};

// Of a lane that waits in one.
WarpCall call_of(Warp& warp, const Path& path, int lane);

}  // namespace cuda_emulator
