// Of a warp's lanes, those in the deepest call and at the earliest instruction run first. With the
// order that ptx/layout.cpp gives, lanes that part meet again where a GPU's would.
#include "machine/block.h"

#include <algorithm>

#include "machine/faults.h"
#include "machine/observer.h"

namespace cuda_emulator {

constinit thread_local Thread* running = nullptr;

namespace {

constexpr std::uint64_t instructions_in_tick = 1 << 20;
constexpr unsigned stalls_in_deadlock = 1000;
const auto* const past_all_code = reinterpret_cast<const Instruction*>(~std::uintptr_t{0});

struct Abandoned {
    cudaError_t error;
};

EMULATOR_STATE std::array<std::vector<Warp>, 2> warp_pools;  // The second is for dry runs.
std::uint64_t blocks_run = 0;

dim3 unflatten(std::uint64_t index, dim3 size) {
    const std::uint64_t row = index / size.x;
    return {unsigned(index % size.x), unsigned(row % size.y), unsigned(row / size.y)};
}

std::span<Warp> warps_for(const Launch& launch, std::vector<Warp>& pool) {
    pool.resize(32);
    for (unsigned id = 0; id < launch.threads(); ++id) {
        const dim3 index = unflatten(id, launch.block);
        auto& axes = pool[id / 32].thread_index;
        axes[0][id % 32] = index.x, axes[1][id % 32] = index.y, axes[2][id % 32] = index.z;
    }
    return std::span(pool).first((launch.threads() + 31) / 32);
}

// Makes some lanes the running ones, and returns their instruction, or null if none are ready.
const Instruction* resume(Warp& warp) {
    const Path* best = nullptr;
    for (const Path& path : warp.paths) {
        if (path.state != Path::Ready) continue;
        if (best == nullptr || path.frame->depth > best->frame->depth ||
            (path.frame == best->frame && path.next < best->next))
            best = &path;
    }
    if (best == nullptr) return nullptr;
    const Instruction* next = best->next;
    warp.frame = best->frame;
    warp.registers = address_of(warp.frame->registers.data());
    warp.active = 0;
    warp.first_waiting = past_all_code;
    for (size_t i = warp.paths.size(); i-- > 0;) {
        Path& path = warp.paths[i];
        if (path.state != Path::Ready || path.frame != warp.frame) continue;
        if (path.next != next) {
            warp.first_waiting = std::min(warp.first_waiting, path.next);
            continue;
        }
        warp.active |= path.lanes;
        path = warp.paths.back();
        warp.paths.pop_back();
    }
    return next;
}

// Runs a warp as far as it can go alone. Returns Yielded if it is polling, and Blocked if any of
// its lanes are.
Path::State run_warp(Warp& warp) {
    DryRun* const listener = warp.block->dry_run;
    warp.may_give_up = warp.block->stalls > 1 ? ~0U : 0;
    for (Path& path : warp.paths)
        path.state = path.state <= Path::Blocked ? Path::Ready : path.state;
    const auto is_in = [&](Path::State state) {
        return std::ranges::count(warp.paths, state, &Path::state) != 0;
    };
    while (true) {
        while (const Instruction* next = resume(warp)) {
            while (listener == nullptr && next != nullptr) next = next->run(warp, *next);
            for (const Instruction* last = next; next != nullptr; last = next) {
                // A branch is told first, while its lanes are still together.
                if (last->unit == Unit::Branch) listener->executed(warp, *last);
                next = last->run(warp, *last);
                if (last->unit != Unit::Branch && warp.active != 0) listener->executed(warp, *last);
            }
        }
        if (warp.paths.empty() ||
            (warp.paths.size() == 1 && warp.paths[0].state == Path::AtBarrier))
            return Path::AtBarrier;
        if (is_in(Path::AtCollective) && complete_collective(warp)) continue;
        if (is_in(Path::Yielded)) return Path::Yielded;
        if (is_in(Path::Blocked)) return Path::Blocked;
        if (!is_in(Path::AtCollective)) return Path::AtBarrier;
        if (listener == nullptr) announce(&Observer::lanes_stuck, warp);
        abandon_launch(cudaErrorLaunchFailure);
    }
}

// Threads that have ended hold no barrier up, as on every GPU since 2017.
void run_block(Block& block, Function& kernel) {
    const size_t threads = block.launch.threads();
    block.next_tick = instructions_in_tick;
    if (kernel.source->local_bytes > most_local_bytes) {
        faults.add(Report(
            "bad-launch",
            text("each thread of `%s` needs %zu bytes for its own arrays, and the limit is 512 KiB",
                 block.launch.name, kernel.source->local_bytes)));
        abandon_launch(cudaErrorInvalidValue);
    }
    for (Warp& warp : block.warps) {
        warp.block = &block;
        warp.number = &warp - block.warps.data();
        warp.alive = ~0U >> (32 - std::min<size_t>(threads - 32 * warp.number, 32));
        warp.returned = warp.idle = 0;
        for (const std::unique_ptr<Frame>& frame : warp.frames) frame->lanes = 0;
        warp.paths.assign(
            1, {kernel.entry(), &new_frame(warp, kernel, nullptr, warp.alive), warp.alive});
    }
    while (true) {
        Path::State state = Path::AtBarrier;
        const size_t ended = block.ended;
        for (Warp& warp : block.warps) state = std::min(state, run_warp(warp));
        if (block.ended == threads) return;
        block.stalls = block.ended != ended || state == Path::AtBarrier ? 0 : block.stalls + 1;
        if (state == Path::Yielded) block.stalls = std::min(block.stalls, 2U);
        if (block.stalls == stalls_in_deadlock) {
            if (block.dry_run == nullptr) announce(&Observer::deadlocked, block);
            abandon_launch(cudaErrorLaunchTimeout);
        }
        if (state != Path::AtBarrier) continue;
        block.dry_run != nullptr ? block.dry_run->barrier_reached()
                                 : announce(&Observer::barrier_reached, block);
        release_barrier(block);
    }
}

// Makes `running` point to a thread of this block for a scope.
struct RunningBlock : Thread {
    explicit RunningBlock(Block& block) : Thread{&block} {}
    RunningBlock(const RunningBlock&) = delete;
    ~RunningBlock() { running = outer; }
    Thread* outer = std::exchange(running, this);
};

}  // namespace

Frame& new_frame(Warp& warp, Function& function, Frame* caller, unsigned lanes) {
    const size_t depth = caller != nullptr ? caller->depth + 1 : 0;
    size_t index = depth;
    while (index < warp.frames.size() && warp.frames[index]->lanes != 0) ++index;
    while (index >= warp.frames.size()) warp.frames.push_back(std::make_unique<Frame>());
    Frame& frame = *warp.frames[index];
    const size_t begin =
        caller != nullptr
            ? (caller->local_begin + caller->function->source->local_bytes + 63) / 64 * 64
            : 0;
    frame = {&function, caller, nullptr, depth, begin, lanes, std::move(frame.registers)};
    // With one to spare, a register may be taken for a wider one and do no harm.
    const size_t lines =
        (function.source->register_bytes + ptx::wide_register) / sizeof(Frame::Line);
    if (frame.registers.size() < lines) frame.registers.resize(lines);
    if (function.source->local_bytes == 0) return frame;
    std::fill_n(reinterpret_cast<std::uint64_t*>(frame.registers.data()), 32, local_window + begin);
    warp.local_memory.resize(
        std::max(warp.local_memory.size(), 32 * (begin + function.source->local_bytes + 16)));
    return frame;
}

const Instruction* go_on_with(Warp& warp, const Instruction& instruction, unsigned lanes,
                              const Barrier* awaited) {
    if (const unsigned rest = warp.active & ~lanes; rest != 0)
        warp.paths.push_back({&instruction, warp.frame, rest, Path::Blocked, awaited});
    return (warp.active = lanes) != 0 ? &instruction + 1 : nullptr;
}

void fail_in(Warp& warp, const Instruction& instruction, int lane, const char* kind,
             const std::string& did, const std::string& advice) {
    focus(warp, instruction, lane);
    faults.add(Report(kind, describe_thread() + " " + did).advise(advice));
    abandon_launch(cudaErrorLaunchFailure);
}

void tick(Warp& warp, const Instruction& instruction) {
    Block& block = *warp.block;
    block.next_tick = block.executed + instructions_in_tick;
    focus(warp, instruction);
    if (block.dry_run == nullptr) return announce(&Observer::ticked, block);
    if (pretence.on_progress != nullptr) pretence.on_progress(0);
    if (block.executed > block.dry_run_limit) abandon_launch(cudaErrorLaunchTimeout);
}

std::uint64_t pass_cycles(Warp& warp, unsigned cycles) {
    static std::uint64_t clocks[2] = {};
    DryRun* listener = warp.block->dry_run;
    if (listener != nullptr) listener->waited(warp, cycles);
    return clocks[int{listener != nullptr}] += cycles;
}

void run_blocks(Launch& launch) {
    const std::span<Warp> warps = warps_for(launch, warp_pools[0]);
    try {
        for (std::uint64_t id = 0; id < launch.blocks() && !launch.is_idle; ++id) {
            Block block{launch, warps, id, ++blocks_run, unflatten(id, launch.grid)};
            const RunningBlock thread(block);
            announce(&Observer::block_began, block);
            run_block(block, settings().checks ? *launch.kernel.checked : *launch.kernel.optimised);
            announce(&Observer::block_ended, block);
        }
    } catch (const Abandoned& abandoned) {
        sticky_error = abandoned.error;
    }
}

// Whatever goes wrong here, the checked build will meet and explain.
bool dry_run(Launch& launch, std::uint64_t id, DryRun& listener, std::uint64_t most_instructions) {
    Block block{launch,           warps_for(launch, warp_pools[1]), id,
                ++blocks_run,     unflatten(id, launch.grid),       &listener,
                most_instructions};
    const RunningBlock thread(block);
    try {
        run_block(block, *launch.kernel.optimised);
    } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch)
    }
    for (auto& log = listener.overwritten; !log.empty(); log.pop_back())
        std::memcpy(log.back().at, log.back().bytes, log.back().size);
    return block.executed <= most_instructions;
}

void abandon_launch(cudaError_t error) { throw Abandoned{error}; }

}  // namespace cuda_emulator
