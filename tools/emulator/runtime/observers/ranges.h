// A set of byte ranges, cheap to grow one access at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace cuda_emulator {

class Ranges {
public:
    void add(size_t begin, size_t end) {
        if (!ranges_.empty() && begin <= ranges_.back().second && end >= ranges_.back().first) {
            ranges_.back() = {std::min(begin, ranges_.back().first),
                              std::max(end, ranges_.back().second)};
        } else {
            ranges_.emplace_back(begin, end);
        }
        tidy_ = false;
        if (ranges_.size() > 2 * tidy_size_ + 64) tidy();
    }

    // The first byte in both sets, or `nothing`.
    size_t overlap(Ranges& other) {
        tidy();
        other.tidy();
        auto mine = ranges_.begin(), theirs = other.ranges_.begin();
        while (mine != ranges_.end() && theirs != other.ranges_.end()) {
            if (mine->second <= theirs->first) {
                ++mine;
            } else if (theirs->second <= mine->first) {
                ++theirs;
            } else {
                return std::max(mine->first, theirs->first);
            }
        }
        return nothing;
    }

    bool same(Ranges& other) {
        tidy();
        other.tidy();
        return ranges_ == other.ranges_;
    }

    // From the first byte to just past the last.
    std::pair<size_t, size_t> extent() {
        tidy();
        return {ranges_.front().first, ranges_.back().second};
    }

    static constexpr size_t nothing = ~size_t{0};

private:
    void tidy() {
        if (tidy_) return;
        std::stable_sort(ranges_.begin(), ranges_.end());
        size_t kept = 0;
        for (const auto& range : ranges_) {
            if (range.first > ranges_[kept].second) ranges_[++kept] = range;
            ranges_[kept].second = std::max(ranges_[kept].second, range.second);
        }
        ranges_.resize(tidy_size_ = kept + 1);
        tidy_ = true;
    }

    std::vector<std::pair<size_t, size_t>> ranges_;
    size_t tidy_size_ = 0;
    bool tidy_ = true;
};

}  // namespace cuda_emulator
