// endless-kernel: a block runs too many instructions with no thread ending. Long launches also
// speak.
#pragma once

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {

// Only the remarks depend on this machine's speed.
class Watchdog : public Observer {
public:
    void work_began(const Work& work) override {
        if (work.launch == nullptr) return;
        executed_ = reported_ = 0;
        began_at_ = real_microseconds();
        next_remark_ = 10e6;
    }

    void block_began(const Block&) override { counted_ = 0; }
    void block_ended(const Block& block) override { advance(block); }

    void ticked(const Block& block) override {
        advance(block);
        if (block.executed - block.executed_at_end <= settings().most_instructions) return;
        std::string advice =
            "check that each loop's index moves towards its end @stride; if it does, the kernel is "
            "only slow, so share its work among more threads";
        if (std::getenv("CUDA_EMULATOR_TIMEOUT") == nullptr)
            advice += ", or raise CUDA_EMULATOR_TIMEOUT from 10";
        faults.add(Report("endless-kernel", text("the kernel `%s` was stopped in %s, after %g "
                                                 "million instructions in which no thread ended",
                                                 block.launch.name, describe_thread().c_str(),
                                                 double(settings().most_instructions) / 1e6))
                       .note(block.launch.site, "it was launched here")
                       .advise(advice));
        stop_program();
    }

private:
    static constexpr std::uint64_t progress_step = 1 << 21, report_step = 1 << 25;

    void advance(const Block& block) {
        const std::uint64_t more = block.executed - std::exchange(counted_, block.executed);
        executed_ += more;
        untold_ += more;
        if (untold_ < progress_step) return;
        const std::uint64_t told = std::exchange(untold_, 0);
        if (pretence.on_progress != nullptr) return pretence.on_progress(told);
        if (executed_ - reported_ < report_step) return;
        reported_ = executed_;
        report_faults();
        announce(&Observer::report_so_far);
        const double taken = real_microseconds() - began_at_;
        if (taken < next_remark_) return;
        next_remark_ = 3 * taken;
        remark(
            {block.launch.site, text("`%s` has run %lu of its %s in %.0f s; the emulator is far "
                                     "slower than a GPU, so try a smaller size",
                                     block.launch.name, block.id,
                                     plural(block.launch.blocks(), "block").c_str(), taken / 1e6)});
    }

    std::uint64_t executed_ = 0, reported_ = 0;  // In the launch.
    std::uint64_t counted_ = 0, untold_ = 0;
    double began_at_ = 0, next_remark_ = 0;
};

}  // namespace cuda_emulator
