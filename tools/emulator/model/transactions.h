// What one request costs: sectors of global memory, wavefronts of shared memory, or constants.
#pragma once

#include <algorithm>

#include "machine/observer.h"

namespace cuda_emulator {

// The pieces of `size` bytes that some lanes touch, by number, in order and with repeats.
struct Pieces {
    std::uintptr_t number[128];
    unsigned count = 0;

    Pieces(const WarpAccess& access, unsigned lanes, unsigned size) {
        const std::uintptr_t base = access.region != nullptr ? address_of(access.region->base) : 0;
        each_lane(lanes, [&](int lane) {
            for (unsigned at = 0; at < access.bytes; at += size)
                number[count++] = (base + access.offsets[lane] + at) >> __builtin_ctz(size);
        });
        if (!std::is_sorted(number, number + count)) std::sort(number, number + count);
    }

    // Calls `action` with each different one, and how often it comes.
    void each(const auto& action) const {
        for (unsigned i = 0, first = 0; i < count; first = i) {
            while (i < count && number[i] == number[first]) ++i;
            action(number[first], i - first);
        }
    }
    unsigned distinct() const {
        unsigned found = 0;
        each([&](std::uintptr_t, unsigned) { ++found; });
        return found;
    }
};

inline Traffic sectors_of(const WarpAccess& access) {
    const unsigned lanes = access.lanes;
    const unsigned ideal =
        (Pieces(access, lanes, access.bytes).distinct() * access.bytes + 31) / 32;
    return {1, double(Pieces(access, lanes, 32).distinct()), double(ideal),
            double(__builtin_popcount(lanes))};
}

// Constant memory serves one address at a time.
inline Traffic addresses_of(const WarpAccess& access) {
    return {1, double(Pieces(access, access.lanes, access.bytes).distinct()), 1,
            double(__builtin_popcount(access.lanes))};
}

// Wide accesses go by half or quarter warps, or by twice that if neighbours share their addresses.
inline Traffic wavefronts_of(const WarpAccess& access, bool adds_one) {
    const unsigned lanes = access.lanes;
    const auto paired = [&](int step) {
        bool all = access.kind == Access::Read;
        each_lane(lanes, [&](int lane) {
            all &= (lanes >> (lane ^ step) & 1) == 0 ||
                   access.offsets[lane] == access.offsets[lane ^ step];
        });
        return all;
    };
    const unsigned group =
        access.bytes <= 4 ? 32 : 128 / access.bytes * (paired(1) || paired(2) ? 2 : 1);
    const bool repeats_count = access.kind > Access::Write && !adds_one;
    Traffic traffic{1, 0, 0, double(__builtin_popcount(lanes))};
    for (unsigned first = 0; first < 32; first += group) {
        unsigned in_bank[32] = {};
        const Pieces words(access, lanes & ~0U >> (32 - group) << first, 4);
        words.each([&](std::uintptr_t word, unsigned times) {
            in_bank[word % 32] += repeats_count ? times : 1;
        });
        traffic.transactions += *std::max_element(in_bank, in_bank + 32);
        traffic.ideal += words.count != 0 ? 1 : 0;
    }
    return traffic;
}

}  // namespace cuda_emulator
