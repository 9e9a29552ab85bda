// A part of a card that does one thing at a time.
#pragma once

#include <algorithm>
#include <map>

namespace cuda_emulator {

// Work is run when the host waits for it, which is not always in the order of its start.
class Engine {
public:
    // Takes the first gap that is long enough, and returns its start.
    double book(double ready, double length) {
        auto next = busy_.upper_bound(ready);
        if (next != busy_.begin()) ready = std::max(ready, std::prev(next)->second);
        for (; next != busy_.end() && next->first < ready + length; ++next) ready = next->second;
        const bool follows = next != busy_.begin() && std::prev(next)->second == ready;
        (follows ? std::prev(next)->second : busy_[ready]) = ready + length;
        if (busy_.size() > 256) busy_.erase(busy_.begin());
        return ready;
    }

private:
    std::map<double, double> busy_;  // From, until.
};

}  // namespace cuda_emulator
