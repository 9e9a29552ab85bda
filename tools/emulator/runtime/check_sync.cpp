// missing-sync: the host and queued work, or two streams, use the same bytes in no set order.
//
// A kernel's bytes are known only once it has run, and it runs late. So each use is kept for as
// long as some queued work is not ordered after it, and each piece of work is checked as it ends.
#include <algorithm>

#include "checks.h"

namespace cuda_emulator {

bool watching_order = false;

namespace {

// A set of byte ranges, cheap to grow one access at a time.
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

struct Footprint {
    Region* region = nullptr;
    Access::Kind kind = Access::Read;
    Ranges ranges = {};
    size_t actor = 0;
    std::uint64_t tick = 0;
    std::uint64_t issued = 0;  // By the host's clock.
    Site site = nullptr;
    std::string who = {};
    const void* caller = nullptr;  // Of a host access.
};

EMULATOR_STATE std::vector<Footprint> past_uses;
EMULATOR_STATE std::vector<Footprint> work_uses;

bool clash(Access::Kind a, Access::Kind b) {
    return a == Access::Write || b == Access::Write || (a == Access::Read) != (b == Access::Read);
}

const char* uses(const Footprint& use) { return use.kind == Access::Read ? "reads" : "writes"; }

void found_missing_sync(const Footprint& earlier, const Footprint& work, size_t offset) {
    Region& region = *work.region;
    region.explained = true;
    const std::string element = describe_element(region, region.base + offset, 1);
    // The mistake is at whichever the host issued last. Work can run out of that order.
    if (earlier.actor == 0) {
        return error(
            {"missing-sync",
             earlier.site,
             text("the host %s %s while %s may still be %s it",
                  earlier.kind == Access::Read ? "read" : "wrote", element.c_str(),
                  work.who.c_str(), work.kind == Access::Read ? "reading" : "writing"),
             {{work.site, "that work was queued here, and the call returned before it was done"},
              {earlier.site,
               "wait first, with cudaStreamSynchronize, cudaEventSynchronize or "
               "cudaDeviceSynchronize (lessons 04 and 11)"}}});
    }
    const bool work_is_later = work.issued > earlier.issued;
    const Footprint& first = work_is_later ? earlier : work;
    const Footprint& second = work_is_later ? work : earlier;
    error({"missing-sync",
           second.site,
           text("%s %s %s; %s %s it, and either may come first", second.who.c_str(), uses(second),
                element.c_str(), first.who.c_str(), uses(first)),
           {{first.site, "the other work was queued here"},
            {second.site,
             "streams do not wait for each other; put both in one stream (lesson 11), or join them "
             "with cudaEventRecord and cudaStreamWaitEvent"}}});
}

}  // namespace

void begin_ordered_work() { watching_order = !past_uses.empty() || busy_streams() > 1; }

void note_work_use(Region& region, size_t offset, size_t bytes, Access::Kind kind) {
    if (!watching_order) return;
    for (Footprint& use : work_uses) {
        if (use.region == &region && use.kind == kind)
            return use.ranges.add(offset, offset + bytes);
    }
    work_uses.emplace_back(Footprint{&region, kind}).ranges.add(offset, offset + bytes);
}

void check_work_order(const Work& work) {
    const int number = work.stream->number;
    for (Footprint& use : work_uses) {
        use.actor = work.stream->actor;
        use.tick = work.clock[use.actor];
        use.issued = work.clock[0];
        use.site = work.site;
        use.who =
            work.what + (number == 0 ? " in the default stream" : text(" in stream %d", number));
        for (Footprint& earlier : past_uses) {
            if (earlier.region != use.region || earlier.tick <= work.clock[earlier.actor] ||
                !clash(earlier.kind, use.kind))
                continue;
            const size_t offset = earlier.ranges.overlap(use.ranges);
            if (offset != Ranges::nothing) found_missing_sync(earlier, use, offset);
        }
    }
    for (Footprint& use : work_uses) {
        // A stream's later use of the same bytes stands for its earlier one.
        const auto twin = std::find_if(past_uses.begin(), past_uses.end(), [&](Footprint& earlier) {
            return earlier.region == use.region && earlier.actor == use.actor &&
                   earlier.kind == use.kind && earlier.ranges.same(use.ranges);
        });
        (twin != past_uses.end() ? *twin : past_uses.emplace_back()) = std::move(use);
    }
    work_uses.clear();
    watching_order = false;
}

void note_host_use(Region& region, const Access& access) {
    const std::uint64_t tick = host_clock()[0];
    const size_t offset = region.offset(access.address);
    for (auto use = past_uses.rbegin();
         use != past_uses.rend() && use->actor == 0 && use->tick == tick; ++use) {
        if (use->region == &region && use->caller == access.caller && use->kind == access.kind)
            return use->ranges.add(offset, offset + access.bytes);
    }
    past_uses
        .emplace_back(Footprint{&region, access.kind, {}, 0, tick, tick, here(), {}, access.caller})
        .ranges.add(offset, offset + access.bytes);
}

void forget_ordered_uses() {
    if (past_uses.empty()) return;
    const Clock known = known_to_all_queued();
    std::erase_if(past_uses, [&](const Footprint& use) { return use.tick <= known[use.actor]; });
}

}  // namespace cuda_emulator
