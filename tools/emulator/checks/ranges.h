// A set of byte ranges, cheap to grow one access at a time.
#pragma once

#include <cstddef>
#include <map>

namespace cuda_emulator {

struct Ranges {
    static constexpr size_t nothing = ~size_t{0};
    std::map<size_t, size_t> ends;  // By first byte. No two ranges touch.

    void add(size_t begin, size_t end) {
        auto next = ends.upper_bound(begin);
        const bool joins = next != ends.begin() && std::prev(next)->second >= begin;
        const auto own = joins ? std::prev(next) : ends.emplace_hint(next, begin, end);
        for (; next != ends.end() && next->first <= end; next = ends.erase(next))
            end = std::max(end, next->second);
        own->second = std::max(own->second, end);
    }

    // The first byte in both sets, or `nothing`.
    size_t overlap(const Ranges& other) const {
        if (other.ends.size() < ends.size()) return other.overlap(*this);
        for (const auto& [begin, end] : ends) {
            const auto next = other.ends.upper_bound(begin);
            if (next != other.ends.begin() && std::prev(next)->second > begin) return begin;
            if (next != other.ends.end() && next->first < end) return next->first;
        }
        return nothing;
    }

    // From the first byte to just past the last.
    std::pair<size_t, size_t> extent() const {
        return {ends.begin()->first, ends.rbegin()->second};
    }
};

}  // namespace cuda_emulator
