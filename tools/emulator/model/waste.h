// What a launch asks of a card in all, and how much of that each known cure would take away.
#pragma once

#include "model/tally.h"

namespace cuda_emulator {

struct Waste {
    Demand demand = {};
    const Instruction* worst = nullptr;
    double worst_ns = 0;
};

struct Demands {
    Demand all = {};
    std::map<std::string, Waste> waste = {};  // By the names in profiling/findings.py.
};

Demands demands_of(const Launch& launch, const Tally& tally);

}  // namespace cuda_emulator
