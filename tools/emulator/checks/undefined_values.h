// Finds out whether an undefined value matters. Right programs read such values too, and drop them.
//
// The rest of the block is run with several values, each in a copy of the process. The value
// matters if what the block leaves in memory differs.
#pragma once

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <set>
#include <string_view>

#include "machine/observer.h"

namespace cuda_emulator {

class UndefinedValues : public Observer {
public:
    UndefinedValues() { own_ = this; }

    // `code` is about to read `bytes` undefined bytes at `value`, and may do so again in this
    // block. A case with the `circumstances` and arguments of a harmless one counts as harmless.
    static bool matters(const void* code, std::uint64_t circumstances, void* value, size_t bytes) {
        return own_->judge(code, circumstances, value, bytes);
    }

    void block_began(const Block&) override { covered_.clear(); }
    void block_ended(const Block&) override { end(0); }
    // A copy that runs this long counts for nothing.
    void ticked(const Block& block) override {
        if (digest_ != nullptr && block.executed - began_at_ > settings().most_instructions / 4)
            _exit(0);
    }
    void work_ended(const Work&) override { end(sticky_error); }
    void finished(int) override { end(cudaErrorUnknown); }

private:
    static constexpr size_t most_trials = 256;
    // Repeated, as numbers of any type: zero, a large one, a large negative one, and NaN or -1.
    static constexpr unsigned char fillers[] = {0, 0x7b, 0xfb, 0xff};

    bool judge(const void* code, std::uint64_t circumstances, void* value, size_t bytes) {
        const std::vector<char>& arguments = running_launch().arguments;
        circumstances += std::hash<std::string_view>()({arguments.data(), arguments.size()});
        if (digest_ == nullptr && !guilty_.contains(code) && trials_ < most_trials &&
            seen_.insert({code, circumstances}).second && covered_.insert(code).second &&
            results_differ(code))
            guilty_.insert(code);
        if (digest_ == nullptr) return guilty_.contains(code);
        if (code == code_) std::fill_n(static_cast<unsigned char*>(value), bytes, filler_);
        return false;
    }

    // It also returns in each copy, with `digest_` set.
    bool results_differ(const void* code) {
        ++trials_;
        constexpr size_t count = std::size(fillers), bytes = count * sizeof(size_t);
        auto* digests = static_cast<size_t*>(
            mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
        if (digests == MAP_FAILED) return false;
        // All come from one copy, so that other host threads make no difference.
        if (!in_copy()) {
            if (pretence.on_progress != nullptr) pretence.on_progress(0);
            std::set<size_t> outcomes(digests, digests + count);
            outcomes.erase(0);  // It did not end in time.
            munmap(digests, bytes);
            return outcomes.size() > 1;
        }
        settings().quiet = true;
        close(STDOUT_FILENO);
        launch_ = &running_launch();
        serial_ = running->block->serial;
        code_ = code;
        began_at_ = running->block->executed;
        pretence.on_progress = nullptr;
        for (size_t i = 0; i < count; ++i) {
            digest_ = digests + i;
            filler_ = fillers[i];
            if (in_copy()) return false;
        }
        _exit(0);
    }

    // The original waits for its copy to end.
    static bool in_copy() {
        const pid_t copy = fork();
        while (copy > 0 && waitpid(copy, nullptr, 0) < 0 && errno == EINTR) {
        }
        return copy == 0;
    }

    void end(size_t outcome) const {
        if (digest_ == nullptr) return;
        size_t digest = outcome + launch_->printed_bytes;
        for (const Region* region : live_regions()) {
            if (region->block == serial_ && region->space != Space::Shared)
                digest = 31 * digest + std::hash<std::string_view>()({region->data, region->size});
        }
        *digest_ = 2 * digest + 1;
        _exit(0);
    }

    static inline UndefinedValues* own_ = nullptr;
    std::set<std::pair<const void*, std::uint64_t>> seen_;
    std::set<const void*> covered_, guilty_;  // The first by a trial of the running block.
    size_t trials_ = 0;
    // In a copy.
    size_t* digest_ = nullptr;
    const void* code_ = nullptr;
    unsigned char filler_ = 0;
    const Launch* launch_ = nullptr;
    std::uint64_t serial_ = 0, began_at_ = 0;
};

}  // namespace cuda_emulator
