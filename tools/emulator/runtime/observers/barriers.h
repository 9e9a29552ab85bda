// bad-barrier: the threads of a block wait at different barriers.
#pragma once

#include "core/faults.h"
#include "core/observer.h"

namespace cuda_emulator {

struct Barriers : Observer {
    void barrier_reached(const Block& block) override {
        const Thread* first = nullptr;
        for (const Thread& thread : block.threads) {
            if (thread.fiber == nullptr) continue;
            if (first == nullptr) first = &thread;
            if (thread.barrier == first->barrier) continue;
            const Site site = site_of(first->barrier);
            faults.add(Report("bad-barrier",
                              describe_thread(first->id) + " waits at this __syncthreads, but " +
                                  describe_thread(thread.id) + " waits at another",
                              site)
                           .note(site_of(thread.barrier), "the other one is here")
                           .advise("all threads of a block must reach the same __syncthreads, so "
                                   "move it out of the `if`"));
            abandon_launch(cudaErrorLaunchFailure);
        }
    }
};

}  // namespace cuda_emulator
