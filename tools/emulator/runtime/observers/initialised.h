// uninitialized-read: a kernel or a copy reads device memory that nothing wrote.
#pragma once

#include <algorithm>
#include <set>

#include "core/faults.h"
#include "observers/trial.h"

namespace cuda_emulator {

// One bit for each byte of a region.
struct WrittenBytes {
    std::uint64_t* bits = nullptr;
    bool all = false;
    bool explained = false;
    bool dirty = false;  // The running launch has written some, or for shared memory the block has.
    Note filler = {};    // About the last work that wrote some.

    // The first byte in [at, end) that is `written`, or else `end`.
    size_t find(size_t at, size_t end, bool written) const {
        if (all || bits == nullptr) return all == written ? at : end;
        for (; at < end; at = (at | 63) + 1) {
            const std::uint64_t word = (written ? bits[at / 64] : ~bits[at / 64]) >> at % 64;
            if (word != 0) return std::min(end, at + __builtin_ctzl(word));
        }
        return end;
    }
};

class Initialised : public RegionObserver<WrittenBytes> {
public:
    void allocated(Region& region) override {
        RegionObserver::allocated(region);
        of(region).all = region.space == Space::Pinned ||
                         (region.origin == Origin::Variable && region.space != Space::Shared);
    }
    void freed(Region& region) override { std::free(std::exchange(of(region).bits, nullptr)); }
    void explained(Region& region) override { of(region).explained = true; }

    bool host_accessed(Region& region, const Access&) override {
        of(region).all = true;
        return false;
    }

    void host_roamed(Region& region) override { of(region).all = true; }

    void entered(const Block&, Region& region) override {
        WrittenBytes& written = of(region);
        // The host may fill managed memory in library code that has no hooks. New memory is all
        // zero, so any other byte shows that it did.
        if (region.space == Space::Managed && !written.all && written.bits == nullptr)
            written.all = std::any_of(region.base, region.base + region.size, std::identity());
        mark(region, 0, 0);
        if (region.space != Space::Shared)
            return void(written.all || entered_.insert(&region).second);
        std::fill_n(written.bits, region.size / 64 + 1, 0);
        written.dirty = false;
    }

    [[gnu::always_inline]] bool settles(Region& region, size_t offset, const Access& access) {
        WrittenBytes& written = of(region);
        if (written.all) return true;
        if (offset % 64 + access.bytes > 64 || access.bytes > 16) return false;
        const std::uint64_t mask = ((std::uint64_t{1} << access.bytes) - 1) << offset % 64;
        if (access.kind == Access::Write) {
            written.bits[offset / 64] |= mask;
            written.dirty = true;
        }
        return (written.bits[offset / 64] & mask) != 0;
    }

    void accessed(Region& region, size_t offset, const Access& access) {
        const size_t end = offset + access.bytes;
        const bool blank = of(region).find(offset, end, true) == end;
        if (access.writes()) mark(region, offset, access.bytes);
        of(region).dirty |= access.kind == Access::Write;
        if (!blank || access.kind == Access::Write) return;
        if (region.space == Space::Shared &&
            !Trial::matters(access.caller, offset, region.base + offset, access.bytes))
            return;
        if (reads_.repeats("uninitialized-read", access.caller)) return;
        Report report("uninitialized-read",
                      describe_access(region, {access.address, access.bytes}) +
                          ", which nothing had written");
        report.note(allocation_note(region));
        region.space == Space::Shared ? advise_on_shared(report, region, access)
                                      : advise(report, region, true);
        reads_.add(std::move(report), access, &region);
    }

    void transferred(const Work& work, Span to, Span from) override {
        if (to.region != nullptr && !of(*to.region).all && to.bytes != to.region->size) {
            of(*to.region).filler = {work.site,
                                     text("this %s filled %zu of its %zu bytes; sizes are in "
                                          "bytes, n * sizeof(float) @memory",
                                          work.step.action == Action::Copy ? "copy" : "memset",
                                          work.step.bytes, to.region->size)};
        }
        if (from.region == nullptr || from.region->host_can_touch()) {
            if (to.region != nullptr) mark(*to.region, to.offset, to.bytes);
        } else if (to.region == nullptr || to.region->host_can_touch()) {
            if (to.region != nullptr) mark(*to.region, to.offset, to.bytes);
            check_download(from, work.site);
        } else {
            const size_t end = from.offset + from.bytes;
            for (size_t at = from.offset, stop = 0; at < end; at = stop) {
                at = of(*from.region).find(at, end, true);
                stop = of(*from.region).find(at, end, false);
                mark(*to.region, to.offset + at - from.offset, stop - at);
            }
        }
    }

    // Reads are held until the queue is empty, because a missing wait may yet explain them.
    void work_ended(const Work& work) override {
        for (Region* region : std::exchange(entered_, {})) {
            if (!std::exchange(of(*region).dirty, false) || work.launch == nullptr) continue;
            of(*region).filler = {
                work.site,
                text("`%s`, with %s, wrote other elements and not this one; check that its grid, "
                     "its guard and its index reach them all @blocks",
                     work.launch->name, describe_launch(*work.launch).c_str())};
        }
        for (Faults::Fault& read : reads_.take()) held_.push_back(std::move(read));
    }
    void waited() override {
        if (queued_work == 0) report();
    }
    void finished(int) override { report(); }

private:
    void advise_on_shared(Report& report, const Region& region, const Access& access) {
        const Block& block = *running->block;
        if (block.early_return != nullptr && block.barriers_passed != 0 && of(region).dirty) {
            report.note(
                site_of(block.early_return),
                "other threads of the block return here, and so write nothing; let "
                "spare threads store a value that changes nothing, such as 0 in a sum, and go on");
        } else if (of(region).dirty) {
            report.advise(
                "__shared__ memory does not start as zero, and the block wrote only other "
                "elements; "
                "check the index, and give spare elements a value too");
        } else {
            report.advise(text(
                "__shared__ memory does not start as zero; give each element a value before %s it",
                access.writes() ? "adding to" : "reading"));
        }
    }

    void advise(Report& report, const Region& region, bool by_kernel) {
        const WrittenBytes& written = of(region);
        if (region.pitch != 0) {
            report.note(region.allocated_at,
                        text("its rows are %zu bytes apart, with a gap after each; row y starts at "
                             "(char*)array + y * pitch",
                             region.pitch));
        }
        if (written.filler.site != nullptr) return void(report.note(written.filler));
        report.advise(
            !by_kernel ? "no kernel or copy wrote any of it; check that the kernel writes this "
                         "array, and that it was launched @launch"
            : region.origin == Origin::KernelHeap
                ? "a kernel's malloc and new do not clear memory; write it first"
            : region.space == Space::Managed
                ? "cudaMallocManaged does not clear memory; fill it on the host before the launch"
                : "cudaMalloc does not clear memory; fill it before the launch, with cudaMemcpy or "
                  "cudaMemset @memory");
    }

    void mark(const Region& region, size_t offset, size_t bytes) {
        WrittenBytes& written = of(region);
        if (bytes == region.size && region.space != Space::Shared) written.all = true;
        if (written.all) return;
        if (written.bits == nullptr) written.bits = zeroed_words(region.capacity / 64 + 1);
        for (size_t at = offset, end = offset + bytes; at < end; at = (at | 63) + 1) {
            const size_t count = std::min(end - at, 64 - at % 64);
            written.bits[at / 64] |= ~std::uint64_t{0} >> (64 - count) << at % 64;
        }
    }

    void check_download(Span from, Site site) {
        const Region& region = *from.region;
        // Gaps shorter than an element are a struct's padding.
        const size_t element =
            std::min(from.bytes, region.element.size != 0 ? region.element.size : 16);
        const size_t end = from.offset + from.bytes;
        size_t first = 0, unwritten = 0;
        for (size_t at = from.offset, stop = 0; at < end; at = stop) {
            at = of(region).find(at, end, false);
            stop = of(region).find(at, end, true);
            if (unwritten == 0) first = at;
            unwritten += (stop - at) / element;
        }
        if (unwritten == 0 || region.pitch != 0)
            return;  // The gaps between rows are never written.
        Report report = Report("uninitialized-read",
                               "the copy read " + describe_element(region, region.base + first, 1) +
                                   ", which nothing had written",
                               site)
                            .note(allocation_note(region));
        advise(report, region, false);
        if (region.element.size != 0 && unwritten > 1)
            report.text += text(", and %zu more like it", unwritten - 1);
        held_.push_back({std::move(report), {}, &region});
    }

    void report() {
        work_ended({});
        for (const Faults::Fault& read : std::exchange(held_, {})) {
            if (of(*read.region).explained) continue;
            if (read.access.caller != nullptr) {
                error(read.report);
            } else if (!any_error()) {
                warning(read.report);
            }
        }
    }

    std::set<Region*> entered_;
    Faults reads_;
    std::vector<Faults::Fault> held_;
};

}  // namespace cuda_emulator
