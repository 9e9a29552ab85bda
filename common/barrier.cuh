#pragma once

#include "common/ldmatrix.cuh"

// An mbarrier, in shared memory. A phase ends when all its arrivals have come, and the next begins.
struct Barrier {
    unsigned long long state;

    __device__ void init(int arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)),
                     "r"(arrivals)
                     : "memory");
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // The TMA sees it too.
    }
    __device__ void arrive() {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this))
                     : "memory");
    }
    // Arrives, and makes the phase also wait for so many bytes of bulk copies.
    __device__ void arrive_and_expect(int bytes) {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
            "r"(bytes)
            : "memory");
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
