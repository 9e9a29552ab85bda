// How long a block takes if it has a multiprocessor to itself: its longest chain of instructions.
#pragma once

#include "machine/instruction.h"

namespace cuda_emulator {

// Steps that each wait for the one before.
struct Chain {
    double ns = 0;
    double far_loads = 0;  // Their latency depends on what the L2 cache holds.

    double with(double far_ns) const { return ns + far_loads * far_ns; }
    Chain operator+(const Chain& other) const {
        return {ns + other.ns, far_loads + other.far_loads};
    }
    void keep_longer(const Chain& other);
};

// ptxas turns short branches into predicates, and puts loads as early as their addresses and the
// stores allow. So within one pass of a loop, an instruction waits only for its sources and guards.
class Latency {
public:
    enum Memory : std::uint8_t { None, Shared, Near, Far };

    void executed(const Warp& warp, const Instruction& instruction, Memory memory);
    void wait(const Warp& warp, unsigned cycles);
    void pass_barrier();
    // Returns the block's time, and starts afresh.
    Chain end_block();

private:
    struct Timeline {
        Chain began = {}, last_issued = {};  // Of this pass.
        Chain stored[2] = {};                // To global memory, and to shared.
        double cycles = 0;                   // To issue its instructions.
        std::vector<Chain> ready;            // For each register.
    };
    Timeline warps_[32];
};

}  // namespace cuda_emulator
