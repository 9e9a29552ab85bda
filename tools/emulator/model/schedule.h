// Says when each piece of work begins and ends, and moves the host's clock on by what calls cost.
#pragma once

#include "machine/observer.h"

namespace cuda_emulator {

struct Schedule : Observer {
    void called() override;
    void host_acted(const Step& step) override;
    void queued(const WorkPointer& work) override;
    void work_began(const Work& work) override;
    void work_ended(const Work& work) override;
    void awaited(const Works& works) override;
};

}  // namespace cuda_emulator
