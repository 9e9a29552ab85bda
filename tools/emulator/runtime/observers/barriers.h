// bad-barrier: the threads of a block wait at different barriers, or some pass one by.
#pragma once

#include <cstring>
#include <set>

#include "core/faults.h"
#include "core/observer.h"

namespace cuda_emulator {

class Barriers : public Observer {
public:
    void barrier_reached(const Block& block) override {
        const Thread* first = nullptr;
        for (const Thread& thread : block.threads) {
            if (thread.fiber == nullptr) continue;
            if (first == nullptr) first = &thread;
            if (thread.barrier != first->barrier) compare(*first, thread);
        }
        // Current GPUs let the others through. Only a `return` shows that this is meant.
        if (first == nullptr || block.ended == block.returned ||
            !warned_.insert(first->barrier).second)
            return;
        const Thread* absent = block.threads.data();
        while (absent->fiber != nullptr || absent->returned_at != nullptr) ++absent;
        warning(Report("bad-barrier",
                       describe_thread(first->id) + " waits at this __syncthreads, but " +
                           describe_thread(absent->id) + " ended without coming to it",
                       site_of(first->barrier))
                    .advise(advice));
    }

private:
    static constexpr const char* advice =
        "all threads of a block must reach the same __syncthreads, so move it out of the `if`, or "
        "the loop, that only some of them are in";

    static void compare(const Thread& first, const Thread& other) {
        const Position a = first.position, b = other.position;
        if (a.line() == b.line() && a.column() == b.column() &&
            std::strcmp(a.file_name(), b.file_name()) == 0)
            return;
        faults.add(Report("bad-barrier",
                          describe_thread(first.id) + " waits at this __syncthreads, but " +
                              describe_thread(other.id) + " waits at another",
                          site_of(first.barrier))
                       .note(site_of(other.barrier), "the other one is here")
                       .advise(advice));
        abandon_launch(cudaErrorLaunchFailure);
    }

    std::set<const void*> warned_;
};

}  // namespace cuda_emulator
