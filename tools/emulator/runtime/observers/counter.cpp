#include "observers/counter.h"

#include "model/card.h"
#include "model/profile.h"

namespace cuda_emulator {

__thread bool is_counting __asm__("cuda_emulator_counting");

namespace {

EMULATOR_STATE std::unique_ptr<Tally> tally;
EMULATOR_STATE WarpLog warp_log;
unsigned logged_warp = 0, logged_alive = 0;
size_t block_shared_bytes = 0;
std::uint64_t samples = 0;

void flush() {
    if (!warp_log.empty()) tally->add_warp(warp_log, logged_warp, logged_alive);
    warp_log.clear();
}

WarpLog& log_of_running_warp() {
    const Block& block = *running->block;
    if (block.warp != logged_warp) flush();
    if (warp_log.empty()) {
        logged_warp = block.warp;
        logged_alive = __builtin_popcount(block.alive[block.warp]);
    }
    return warp_log;
}

void end_block() {
    if (!std::exchange(is_counting, false)) return;
    flush();
    tally->end_block(block_shared_bytes);
}

// The blocks are cut into equal runs, and one of each run is taken, at a place that varies.
bool is_sampled(std::uint64_t block, std::uint64_t blocks) {
    const std::uint64_t run = ((block + 1) * samples - 1) / blocks;
    const std::uint64_t first = run * blocks / samples,
                        length = (run + 1) * blocks / samples - first;
    return block == first + ((run + 1) * 0x9e3779b97f4a7c15U >> 32) % length;
}

}  // namespace

void reached(Mark mark) {
    if (mode != Mode::Kernel) return;
    const InMode runtime(Mode::Runtime);
    log_of_running_warp().reach(mark, __builtin_return_address(0));
}

void crossed_loop(bool inwards) {
    if (mode != Mode::Kernel) return;
    const InMode runtime(Mode::Runtime);
    warp_log.cross_loop(inwards);
}

void Counter::work_began(const Work& work) {
    const bool profiling = settings().profile_file != nullptr;
    if (work.launch == nullptr ||
        (card() == nullptr && !profiling && pretence.threads_counted == 0))
        return;
    const std::uint64_t blocks = work.launch->blocks();
    const bool all = profiling || blocks * work.launch->threads() <= pretence.threads_counted;
    samples = std::min(blocks, all ? blocks : std::clamp<std::uint64_t>(blocks / 64, 4, 128));
    warp_log.most_requests = profiling ? 1 << 19 : 1 << 14;
    tally = std::make_unique<Tally>(*work.launch);
}

void Counter::block_began(const Block& block) {
    end_block();
    active_ = is_counting =
        tally && (samples == block.launch.blocks() || is_sampled(block.id, block.launch.blocks()));
    if (active_) warp_log.begin_block(block.threads.size());
    block_shared_bytes = block.launch.shared_bytes;
}

void Counter::accessed(Region& region, size_t, const Access& access) {
    log_of_running_warp().add(region, access);
}

void Counter::barrier_reached(const Block& block) {
    if (!active_) return;
    flush();
    tally->end_phase(true);
    block_shared_bytes = block.launch.shared_bytes;
    for (const Block::Variable& one : block.shared)
        block_shared_bytes += one.region != dynamic_shared ? one.region->size : 0;
}

void Counter::lanes_met(const Block& block, const WarpCall&, unsigned) {
    if (!active_) return;
    flush();
    tally->add_meeting(block.warp);
}

void Counter::read_device_clock(long long cycles_gone) {
    if (active_) log_of_running_warp().wait(cycles_gone);
}

void Counter::work_ended(const Work& work) {
    if (!tally) return;
    end_block();
    active_ = false;
    const Prediction prediction = card() != nullptr ? predict_kernel(*tally) : Prediction{};
    work.counts = tally->counts();
    work.duration = prediction.us;
    work.occupancy = prediction.occupancy;
    if (settings().profile_file != nullptr) write_launch(*tally, prediction);
    tally.reset();
}

}  // namespace cuda_emulator
