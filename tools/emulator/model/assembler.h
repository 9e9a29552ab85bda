// An estimate of what NVIDIA's assembler, ptxas, makes of a kernel's PTX.
#pragma once

#include <set>

#include "machine/block.h"
#include "model/card.h"

namespace cuda_emulator {

struct Registers {
    int count = 0;  // Of 32 bits, for each thread.
    int spilled_bytes = 0;
    // The places of the values that may be spilled, and the share of them that is.
    std::set<std::uintptr_t> long_lived = {};
    double spilled_share = 0;
};

void unroll_loops(std::vector<Instruction>& code);
// The first call also unrolls the kernel's loops.
const Registers& registers_of(const Kernel& kernel);

inline int resident_blocks(const Launch& launch) {
    const size_t shared_bytes = launch.shared_bytes + launch.kernel.static_shared_bytes;
    return std::max(
        blocks_that_fit(launch.threads(), shared_bytes, registers_of(launch.kernel).count), 1);
}

}  // namespace cuda_emulator
