// Counts the requests of a launch's blocks, or of a sample of them, and predicts its time.
#pragma once

#include "machine/observer.h"

namespace cuda_emulator {

struct Counter : Observer {
    void work_began(const Work& work) override;
    void block_began(const Block& block) override;
    void block_ended(const Block& block) override;
    void work_ended(const Work& work) override;
};

}  // namespace cuda_emulator
