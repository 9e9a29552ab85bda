// The file that CUDA_EMULATOR_PROFILE names, for `./course profile`: a line of JSON for each piece
// of work.
#pragma once

#include "model/durations.h"

namespace cuda_emulator {

// `sampled` is how many blocks were run, or 0 if all were.
void write_launch(const Work& work, const Tally& tally, const Prediction& prediction,
                  double sampled);
void write_span(const Work& work);

}  // namespace cuda_emulator
