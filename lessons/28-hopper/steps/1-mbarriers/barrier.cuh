#pragma once

#include "ldmatrix.cuh"

// An mbarrier, in shared memory. A phase ends when all its arrivals have come, and the next begins.
struct Barrier {
    unsigned long long state;

    __device__ void init(int arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)),
                     "r"(arrivals)
                     : "memory");
    }
    // This thread arrives once the copies that it has started are done.
    __device__ void arrive_after_copies() {
        asm volatile("cp.async.mbarrier.arrive.noinc.b64 [%0];" ::"l"(this) : "memory");
    }
    // Waits for a phase to end. They count from 0, but the barrier knows only odd and even.
    __device__ void wait(int phase) {
        asm volatile(
            "{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra "
            "again; }" ::"r"(shared_address(this)),
            "r"(phase & 1)
            : "memory");
    }
};
