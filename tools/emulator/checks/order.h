// missing-sync: the host and queued work, or two streams, use the same bytes in no set order.
//
// A kernel's bytes are known only once it has run, and it runs late. So each use is kept for as
// long as some queued work is not ordered after it, and each piece of work is checked as it ends.
#pragma once

#include <tuple>

#include "checks/ranges.h"
#include "machine/observer.h"
#include "machine/pages.h"

namespace cuda_emulator {

class Order : public Observer {
public:
    void queued(const WorkPointer& work) override {
        keep(host_uses_);
        for (const Span& span : work->reaches) {
            if (span.region == nullptr || !span.region->host_can_touch()) continue;
            in_use_[span.region].insert({work.get(), {span.offset, span.offset + span.bytes}});
            review_pages(*span.region);
        }
    }

    void add_watched_bytes(Region& region, std::vector<Range>& ranges) override {
        const auto uses = in_use_.find(&region);
        if (uses == in_use_.end()) return;
        if (uses->second.size() > 16) return ranges.push_back({0, region.size});
        for (const auto& [work, range] : uses->second) ranges.push_back(range);
    }

    void work_began(const Work&) override {
        keep(host_uses_);
        watching_ = !past_.empty() || busy_streams > 1;
        if (watching_) memory_observers.push_back(this);
    }

    void memory_accessed(Warp&, const WarpAccess& access) override {
        Region* region = access.region;
        if (region->space == Space::Shared || region->origin == Origin::KernelHeap) return;
        if (access.is_contiguous)
            return note({region, access.offsets[0], size_t{32} * access.bytes}, access.kind);
        each_lane(access.lanes, [&](int lane) {
            note({region, access.offsets[lane], access.bytes}, access.kind);
        });
    }

    void transferred(const Work&, Span to, Span from) override {
        if (watching_ && to.region != nullptr) note(to, Access::Write);
        if (watching_ && from.region != nullptr) note(from, Access::Read);
    }

    void library_accessed(const Work&, Span span, Access::Kind kind) override {
        if (watching_) note(span, kind);
    }

    void upload_ended(const Work& work, Span to) override { transferred(work, to, {}); }

    void work_ended(const Work& work) override {
        for (const Span& span : work.reaches) {
            const auto uses = in_use_.find(span.region);
            if (uses == in_use_.end()) continue;
            uses->second.erase(&work);
            if (uses->second.empty()) in_use_.erase(uses);
            if (!span.region->freed) review_pages(*span.region);
        }
        const int number = work.stream->number;
        for (Footprint& use : work_uses_) {
            use.when = work.step.when;
            use.site = work.site;
            use.is_upload_tail = work.is_upload_tail;
            use.who = work.what +
                      (number == 0 ? " in the default stream" : text(" in stream %d", number));
            for (const auto kind : {Access::Read, Access::Write, Access::Count}) {
                if (kind == Access::Write || kind != use.kind) compare(use, kind);
            }
        }
        keep(work_uses_);
        watching_ = false;
    }

    void host_accessed(Region& region, const Access& access) override {
        if (queued_work == 0) return;
        auto use = std::find_if(host_uses_.begin(), host_uses_.end(), [&](const Footprint& one) {
            return one.region == &region && one.code == access.code && one.kind == access.kind;
        });
        if (use == host_uses_.end())
            use =
                host_uses_.insert(use, {&region, access.kind, access.code, host_moment(), here()});
        use->ranges.add(region.offset(access.address),
                        region.offset(access.address) + access.bytes);
    }

    // Forgets what all queued work is ordered after, but seldom enough to take linear time.
    void waited() override {
        if (queued_work != 0 && past_.size() < 2 * kept_) return;
        std::erase_if(past_,
                      [](const auto& use) { return use.second.when.ended < oldest_queued(); });
        kept_ = past_.size();
    }

private:
    struct Footprint {
        Region* region;
        Access::Kind kind;           // Count stands for every atomic.
        const void* code = nullptr;  // Of a host access.
        Moment when = {};
        Site site = nullptr;
        std::string who = {};
        Ranges ranges = {};
        bool is_upload_tail = false;
    };
    // Region, kind, the bits of the extent's length, and its first byte. Among extents of about one
    // length, those that reach a given byte are neighbours.
    using Key = std::tuple<size_t, int, int, size_t>;

    void note(Span span, Access::Kind kind) {
        kind = std::min(kind, Access::Count);
        auto use = work_uses_.rbegin();
        while (use != work_uses_.rend() && (use->region != span.region || use->kind != kind)) ++use;
        (use != work_uses_.rend() ? *use : work_uses_.emplace_back(Footprint{span.region, kind}))
            .ranges.add(span.offset, span.offset + span.bytes);
    }

    void keep(std::vector<Footprint>& uses) {
        for (Footprint& use : std::exchange(uses, {})) {
            const auto [begin, end] = use.ranges.extent();
            const Key key{use.region->id, use.kind, 64 - __builtin_clzl(end - begin), begin};
            // A stream's later use of the same bytes stands for its earlier one.
            const auto after = past_.upper_bound(key);
            const auto last = after != past_.begin() ? std::prev(after) : past_.end();
            if (last != past_.end() && last->first == key && use.when.stream >= 0 &&
                last->second.when.stream == use.when.stream &&
                last->second.ranges.ends == use.ranges.ends)
                past_.erase(last);
            past_.emplace_hint(after, key, std::move(use));
        }
    }

    // Reports the lowest element first: the order of memcpy's accesses differs between CPUs.
    void compare(Footprint& use, int kind) {
        std::multimap<size_t, const Footprint*> conflicts;
        const size_t id = use.region->id;
        const auto [begin, end] = use.ranges.extent();
        for (auto next = past_.lower_bound({id, kind, 0, 0});
             next != past_.end() && next->first < Key{id, kind, 64, 0};) {
            const int bits = std::get<2>(next->first);
            next = past_.lower_bound({id, kind, bits, begin - std::min(begin, size_t{1} << bits)});
            for (; next != past_.end() && next->first < Key{id, kind, bits, end}; ++next) {
                Footprint& earlier = next->second;
                if (happens_before(earlier.when, use.when)) continue;
                const size_t offset = earlier.ranges.overlap(use.ranges);
                if (offset != Ranges::nothing) conflicts.emplace(offset, &earlier);
            }
            next = past_.lower_bound({id, kind, bits + 1, 0});
        }
        for (const auto& [offset, earlier] : conflicts) found_missing_sync(*earlier, use, offset);
    }

    static const char* uses(const Footprint& use) {
        return use.kind == Access::Read ? "reads" : "writes";
    }

    static void found_missing_sync(const Footprint& earlier, const Footprint& work, size_t offset) {
        Region& region = *work.region;
        announce(&Observer::explained, region);
        const std::string element = describe_element(region, region.base + offset, 1);
        // The mistake is at whichever the host issued last. Work can run out of that order.
        if (earlier.when.stream < 0) {
            return error(
                Report("missing-sync",
                       text("the host %s %s while %s may still be %s it",
                            earlier.kind == Access::Read ? "read" : "wrote", element.c_str(),
                            work.who.c_str(), work.kind == Access::Read ? "reading" : "writing"),
                       earlier.site)
                    .note(work.site,
                          "that work was queued here, and the call returned before it was done")
                    .advise("wait first, with cudaDeviceSynchronize @waiting, or for just that "
                            "work with cudaStreamSynchronize or cudaEventSynchronize"));
        }
        const bool work_is_later = work.when.issued > earlier.when.issued;
        const Footprint& first = work_is_later ? earlier : work;
        const Footprint& second = work_is_later ? work : earlier;
        error(
            Report("missing-sync",
                   text("%s %s %s; %s %s it, and either may come first", second.who.c_str(),
                        uses(second), element.c_str(), first.who.c_str(), uses(first)),
                   second.site)
                .note(first.site, "the other work was queued here")
                .advise(
                    first.is_upload_tail
                        ? "a cudaMemcpy from ordinary memory can return before its last bytes have "
                          "arrived, and a non-blocking stream does not wait for them; call "
                          "cudaDeviceSynchronize after it, or copy in this stream @streams"
                        : "streams do not wait for each other; put both in one stream @streams, or "
                          "join them with cudaEventRecord and cudaStreamWaitEvent"));
    }

    std::map<Region*, std::multimap<const Work*, Range>>
        in_use_;  // The host's memory, by queued work.
    std::multimap<Key, Footprint> past_;
    std::vector<Footprint> work_uses_, host_uses_;  // These still grow.
    size_t kept_ = 0;
    bool watching_ = false;  // Whether the running work may overlap anything.
};

}  // namespace cuda_emulator
