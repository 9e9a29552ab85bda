// The physical constants of the card whose times are predicted. tools/calibrate says what each is.
#pragma once

#include <string>

// clang-format off
#define CARD_CONSTANTS(X) \
    X(memory_bytes) X(major) X(minor) X(multiprocessors) X(resident_threads) X(resident_blocks) \
    X(shared_bytes) X(clock_khz) X(memory_clock_khz) X(bus_bits) X(cache_bytes) X(copy_engines) \
    X(context_us) X(first_launch_us) X(launch_call_us) X(kernel_us) X(event_us) X(wake_us) \
    X(wait_us) X(allocation_us) X(pinning_gbs) X(memory_gbs) X(cache_gbs) X(half_cached_bytes) \
    X(line_load_ns) X(line_store_ns) X(line_atomic_ns) X(same_atomic_ns) X(near_atomic_ns) \
    X(l1_latency_ns) X(l2_latency_ns) X(memory_latency_ns) X(block_ns) X(warp_ns) X(barrier_ns) \
    X(shared_int_ns) X(shared_float_ns) X(float_ns) X(double_ns) X(chain_ns) X(copy_call_us) \
    X(copy_us) X(handover_us) X(upload_gbs) X(download_gbs) X(pageable_up_gbs) \
    X(pageable_down_gbs) X(zero_copy_gbs)
// clang-format on

namespace cuda_emulator {

struct Card {
    std::string name;
#define CARD_MEMBER(key) double key = -1;
    CARD_CONSTANTS(CARD_MEMBER)

    double cycle_ns() const { return 1e6 / clock_khz; }
};

// The one that CUDA_EMULATOR_CARD names, or null for "none".
const Card* card();

// How many blocks fit one multiprocessor, by their threads and shared memory.
int blocks_that_fit(size_t threads, size_t shared_bytes);

}  // namespace cuda_emulator
