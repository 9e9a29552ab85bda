// Counts the requests of a launch's blocks, or of a sample of them, and predicts its time.
#pragma once

#include <memory>

#include "core/observer.h"

namespace cuda_emulator {

class Tally;
class WarpLog;

class Counter : public Observer {
public:
    void work_began(const Work& work) override;
    void block_began(const Block& block) override;
    void barrier_reached(const Block& block) override;
    void lanes_met(const Block& block, const WarpCall&, unsigned lanes) override;
    void read_device_clock(long long cycles_gone) override;
    void work_ended(const Work& work) override;

    [[gnu::always_inline]] bool settles(Region&, size_t, const Access&) const { return !active_; }
    void accessed(Region& region, size_t, const Access& access);

private:
    static inline bool active_ = false;  // The running block is counted.
};

}  // namespace cuda_emulator
