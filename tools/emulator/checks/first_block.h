// Notes each access of a launch's first block, shared memory too, for `./course show` to draw.
#pragma once

#include <cstring>
#include <set>

#include "machine/observer.h"

namespace cuda_emulator {

class FirstBlock : public Observer {
public:
    void work_began(const Work& work) override {
        if (settings().trace_file != nullptr && work.launch != nullptr &&
            seen_.size() < most_launches &&
            seen_.insert(describe_launch(*work.launch) + work.launch->name).second)
            memory_observers.push_back(this);
    }

    void memory_accessed(Warp& warp, const WarpAccess& all) override {
        if (warp.block->id == 0) all.each(warp, [&](auto&&... one) { accessed(one...); });
    }
    void accessed(Region& region, size_t offset, const Access& access) {
        const size_t size = region.element.size != 0 ? region.element.size : access.bytes;
        auto [at, is_new] = places_.try_emplace(&region, views_.size());
        if (is_new)
            views_.push_back({region.name != nullptr ? region.name : "", region.size / size,
                              region.element.row, region.space == Space::Shared});
        std::vector<Visit>& visits = views_[at->second].visits;
        for (size_t i = offset / size;
             i * size < offset + access.bytes && visits.size() < most_visits; ++i) {
            const size_t round = running->block->barriers_passed;
            if (known_.insert({&region, i, round, access.writes()}).second)
                visits.push_back({i, running->id, round, access.writes()});
        }
    }

    // A matrix's row length is likely to be among the kernel's arguments.
    void work_ended(const Work& work) override {
        if (views_.empty() || work.launch == nullptr) return;
        const std::vector<char>& arguments = work.launch->arguments;
        for (size_t at = 0; at + 4 <= std::min<size_t>(arguments.size(), 256); at += 4) {
            unsigned number = 0;
            std::memcpy(&number, &arguments[at], 4);
            work.first_block.numbers.push_back(number);
        }
        work.first_block.views = std::exchange(views_, {});
        places_.clear();
        known_.clear();
    }

private:
    static constexpr size_t most_launches = 32, most_visits = 20000;
    std::set<std::string> seen_;
    std::vector<View> views_;
    std::map<const Region*, size_t> places_;
    std::set<std::tuple<const Region*, size_t, size_t, bool>> known_;
};

}  // namespace cuda_emulator
