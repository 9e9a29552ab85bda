// Counts a launch's blocks, and predicts its time.
//
// Every block's instructions are counted as it runs. Blocks with about the same number form a
// stratum, and a sample of each stratum is counted in detail. For a profile they all are.
#pragma once

#include <cmath>

#include "machine/faults.h"
#include "model/profile.h"

namespace cuda_emulator {

class Counter : public Observer {
public:
    void work_began(const Work& work) override {
        is_on_ = work.launch != nullptr &&
                 (card() != nullptr || is_profile() || pretence.threads_counted != 0);
        if (!is_on_) return;
        Launch& launch = *work.launch;
        const std::uint64_t blocks = launch.blocks();
        const bool all = is_profile() || blocks * launch.threads() <= pretence.threads_counted;
        samples_ = all ? blocks : std::min(blocks, std::clamp<std::uint64_t>(blocks / 64, 4, 128));
        executed_ = blocks_run_ = 0;
        counts_afterwards_ = false;
        strata_.clear();
    }

    // A block is counted first, while memory is as it will find it. But a long one may never end,
    // which the checked build finds out much sooner. So from then on, counting comes second.
    void block_began(const Block& block) override {
        if (!is_on_ || counts_afterwards_ || !is_sampled(block)) return;
        const std::uint64_t patience =
            std::min<std::uint64_t>(1 << 23, settings().most_instructions);
        counts_afterwards_ = !count_block(block.launch, block.id, latest_, patience);
        if (counts_afterwards_) latest_ = {};
    }

    void block_ended(const Block& block) override {
        if (!is_on_) return;
        const bool counts_all = samples_ == block.launch.blocks();
        Stratum& own = strata_[counts_all ? 0 : int(8 * std::log2(double(block.executed + 1)))];
        if (latest_.blocks == 0 && (is_sampled(block) || own.blocks == 0))
            count_block(block.launch, block.id, latest_, 4 * block.executed);
        if (latest_.blocks != 0) own.sample.add(std::exchange(latest_, {}), 1);
        own.blocks += 1;
        executed_ += block.executed;
        ++blocks_run_;
        // One long block says little about the others.
        const std::uint64_t each =
            std::min(block.executed, (executed_ - block.executed) / std::max(blocks_run_ - 1, 1UL));
        if (is_profile() && executed_ > most_profiled / 30 &&
            each * (block.launch.blocks() - blocks_run_) > most_profiled)
            leave_the_rest(block.launch);
    }

    void work_ended(const Work& work) override {
        if (!std::exchange(is_on_, false)) return;
        const bool is_cut_short = work.launch->is_idle && blocks_run_ != 0;
        if (is_cut_short) sample_the_rest(*work.launch);
        Tally all = std::exchange(latest_, {});  // Of a block that failed.
        double counted = 0;
        for (const auto& [size, own] : strata_) {
            all.add(own.sample, own.blocks / own.sample.blocks);
            counted += own.sample.blocks;
        }
        const Prediction prediction = predict_kernel(*work.launch, all, is_profile());
        work.counts = all.counts();
        work.duration = prediction.us;
        work.occupancy = prediction.occupancy;
        if (is_profile()) write_launch(work, all, prediction, is_cut_short ? counted : 0);
        // With wrong results, a program that iterates until it is done might never end.
        unchecked_ += is_cut_short ? 100 : int{unchecked_ != 0};
        if (unchecked_ >= 1000) stop_program();
    }

private:
    static constexpr std::uint64_t most_profiled = 30'000'000;  // Instructions of one launch.

    struct Stratum {
        Tally sample = {};
        double blocks = 0;
    };

    static bool is_profile() { return settings().profile_file != nullptr; }

    // The blocks are cut into equal runs, and one of each run is taken, at a place that varies.
    static std::uint64_t sample_of(std::uint64_t run, std::uint64_t runs, std::uint64_t blocks) {
        const std::uint64_t first = run * blocks / runs, length = (run + 1) * blocks / runs - first;
        return first + (run * 0x9e3779b97f4a7c15U >> 32) % length;
    }
    bool is_sampled(const Block& block) const {
        const std::uint64_t blocks = block.launch.blocks();
        return samples_ == blocks ||
               block.id == sample_of(((block.id + 1) * samples_ - 1) / blocks, samples_, blocks);
    }

    // Its results will be wrong, so no later diagnosis could be trusted.
    static void leave_the_rest(Launch& launch) {
        launch.is_idle = true;
        report_faults();
        announce(&Observer::report_so_far);
        settings().quiet = true;
    }

    void sample_the_rest(Launch& launch) {
        const std::uint64_t left = launch.blocks() - blocks_run_, each = executed_ / blocks_run_;
        const std::uint64_t runs =
            std::min({left, most_profiled / 10 / each + 4, std::uint64_t{1024}});
        Stratum& rest = strata_[1] = {{}, double(left)};
        for (std::uint64_t run = 0; run < runs; ++run)
            count_block(launch, blocks_run_ + sample_of(run, runs, left), rest.sample,
                        settings().most_instructions / 100 + 4 * each);
    }

    bool is_on_ = false, counts_afterwards_ = false;
    std::uint64_t samples_ = 0, executed_ = 0, blocks_run_ = 0;
    Tally latest_;
    std::map<int, Stratum> strata_;
    int unchecked_ = 0;  // Launches since one was cut short. Such a one counts 100.
};

}  // namespace cuda_emulator
