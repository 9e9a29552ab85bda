#include "model/counter.h"

#include "model/card.h"
#include "model/profile.h"

namespace cuda_emulator {
namespace {

EMULATOR_STATE std::unique_ptr<Tally> tally;
std::uint64_t samples = 0, longest_counted = 0;
bool counts_afterwards = false;

// The blocks are cut into equal runs, and one of each run is taken, at a place that varies.
bool is_sampled(const Block& block) {
    const std::uint64_t blocks = block.launch.blocks(),
                        run = ((block.id + 1) * samples - 1) / blocks;
    const std::uint64_t first = run * blocks / samples,
                        length = (run + 1) * blocks / samples - first;
    return samples == blocks || block.id == first + (run * 0x9e3779b97f4a7c15U >> 32) % length;
}

bool count(const Block& block, std::uint64_t most_instructions) {
    const bool ended = dry_run(block.launch, block.id, *tally, most_instructions);
    tally->end_block();
    return ended;
}

}  // namespace

void Counter::work_began(const Work& work) {
    const bool profiling = settings().profile_file != nullptr;
    if (work.launch == nullptr ||
        (card() == nullptr && !profiling && pretence.threads_counted == 0))
        return;
    const std::uint64_t blocks = work.launch->blocks();
    const bool all = profiling || blocks * work.launch->threads() <= pretence.threads_counted;
    samples = std::min(blocks, all ? blocks : std::clamp<std::uint64_t>(blocks / 64, 4, 128));
    longest_counted = 0;
    counts_afterwards = false;
    tally = std::make_unique<Tally>(*work.launch);
}

// A block is counted first, while memory is as it will find it. But a long one may never end, which
// the checked build finds out much sooner. So from then on, counting starts afresh and comes
// second.
void Counter::block_began(const Block& block) {
    const std::uint64_t patience = std::min<std::uint64_t>(1 << 23, settings().most_instructions);
    if (!tally || counts_afterwards || !is_sampled(block) || count(block, patience)) return;
    const double work = tally->work_of_all;
    tally = std::make_unique<Tally>(block.launch);
    tally->work_of_all = work;
    counts_afterwards = true;
}

// A block that turns out far longer than those in the sample is counted too.
void Counter::block_ended(const Block& block) {
    if (!tally) return;
    tally->work_of_all += double(block.executed);
    if (!is_sampled(block) && block.executed <= 2 * longest_counted) return;
    if (!is_sampled(block) || counts_afterwards) count(block, 4 * block.executed);
    tally->work_of_counted += double(block.executed);
    longest_counted = std::max(longest_counted, block.executed);
}

void Counter::work_ended(const Work& work) {
    if (!tally) return;
    const Prediction prediction = card() != nullptr ? predict_kernel(*tally) : Prediction{};
    work.counts = tally->counts();
    work.duration = prediction.us;
    work.occupancy = prediction.occupancy;
    if (settings().profile_file != nullptr) write_launch(*tally, prediction);
    tally.reset();
}

}  // namespace cuda_emulator
