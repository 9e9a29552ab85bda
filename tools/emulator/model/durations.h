// How long a card takes over one piece of work.
#pragma once

#include "model/tally.h"

namespace cuda_emulator {

struct Prediction {
    double us = 0;
    double occupancy = 0;  // The share of the card's places for threads that it fills.
    int resident_blocks = 0;
    std::map<std::string, double> limits = {};  // The microseconds that each alone would take.
};

// Both also note what is now in the L2 cache.
Prediction predict_kernel(const Tally& tally);
double predict_transfer(const Step& step);

}  // namespace cuda_emulator
