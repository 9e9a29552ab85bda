// Shows a tool the arrays that each kernel touches, as the kernel finds them and as it leaves them.
#pragma once

#include <algorithm>

#include "machine/observer.h"

namespace cuda_emulator {

class Snapshots : public Observer {
public:
    void entered(const Block&, Region& region) override {
        if (take_snapshot == nullptr || region.space == Space::Shared) return;
        if (std::ranges::find(touched_, &region) != touched_.end()) return;
        touched_.push_back(&region);
        take_snapshot(region.data, region.usable, false);
    }

    void work_ended(const Work&) override {
        for (const Region* region : touched_) take_snapshot(region->data, region->usable, true);
        touched_.clear();
    }

private:
    std::vector<const Region*> touched_;
};

}  // namespace cuda_emulator
