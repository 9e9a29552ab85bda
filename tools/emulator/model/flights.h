// How deep a block's pipeline of asynchronous copies is.
#pragma once

#include "machine/asynchrony.h"

namespace cuda_emulator {

// Each warp is followed by itself, so the order in which the emulator runs them does not matter.
class Flights {
public:
    void begin(const Operation& copy) {
        Flight& own = of_warps_[copy.warp->number];
        own.now += bytes_of(copy, ~0U);
        if (own.has_landed) own.most = std::max(own.most, own.now);
    }
    void end(const Operation& copy, unsigned lanes) {
        Flight& own = of_warps_[copy.warp->number];
        const double bytes = bytes_of(copy, lanes);
        own.now -= bytes;
        own.has_landed |= bytes != 0;
    }
    double most() const {
        double sum = 0;
        for (const Flight& one : of_warps_) sum += one.most;
        return sum;
    }

private:
    struct Flight {
        double now = 0, most = 0;
        bool has_landed = false;  // Until then, the pipeline is only being filled.
    };

    static double bytes_of(const Operation& operation, unsigned lanes) {
        double bytes = 0;
        operation.each_access(lanes, [&](const WarpAccess& access) {
            if (access.kind != Access::Read)
                bytes += access.bytes * __builtin_popcount(access.lanes);
        });
        return bytes;
    }

    Flight of_warps_[32];
};

}  // namespace cuda_emulator
