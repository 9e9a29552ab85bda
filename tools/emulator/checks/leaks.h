// leak: memory that the program never freed.
#pragma once

#include "machine/observer.h"

namespace cuda_emulator {

struct Leaks : Observer {
    void finished(int status) override {
        if (status != 0 || any_error()) return;
        std::vector<Report> leaks;
        std::map<std::string, size_t> by_place;
        for (const Region* region : live_regions()) {
            if (region->origin != Origin::Runtime) continue;
            const Site site = region->allocated_at;
            const auto [entry, is_new] = by_place.try_emplace(place(site), leaks.size());
            if (!is_new) {
                ++leaks[entry->second].count;
                continue;
            }
            const char* advice = region->space == Space::Pinned
                                     ? "release it with cudaFreeHost after its last use @pinned"
                                     : "release it with cudaFree after its last use @memory";
            leaks.push_back(
                Report("leak", describe(*region) + " was allocated here and never freed", site)
                    .advise(advice));
        }
        for (const Report& leak : leaks) warning(leak);
    }
};

}  // namespace cuda_emulator
