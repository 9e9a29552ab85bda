// The file that CUDA_EMULATOR_PROFILE names, for `./course profile`: a line of JSON for each piece
// of work.
#pragma once

#include "model/durations.h"

namespace cuda_emulator {

void write_launch(const Tally& tally, const Prediction& prediction);
void write_span(const Work& work);

}  // namespace cuda_emulator
