// Threads run in a plain loop on one fiber. Only a thread that waits for others keeps its fiber,
// and the loop goes on in another.
#include "core/block.h"

#include "core/observer.h"

extern "C" void* __real_memcpy(void* to, const void* from, size_t bytes);

namespace cuda_emulator {

constinit thread_local Thread* running = nullptr;
__thread uint3 thread_index __asm__("cuda_emulator_thread_index");
__thread uint3 block_index __asm__("cuda_emulator_block_index");
__thread uint3 block_size __asm__("cuda_emulator_block_size");
__thread uint3 grid_size __asm__("cuda_emulator_grid_size");

namespace {

Fiber host_fiber;
EMULATOR_STATE std::vector<Fiber*> idle_fibers;
std::uint64_t blocks_run = 0;

uint3 unflatten(std::uint64_t index, dim3 size) {
    const std::uint64_t row = index / size.x;
    return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(row % size.y),
            static_cast<unsigned>(row / size.y)};
}

// Finds lanes that can run. Threads that have ended hold no barrier up, as on every GPU since 2017.
[[gnu::noinline]] bool next_lanes(Block& block) {
    if (block.meeting != 0) {
        block.ready = complete_meeting(block);
        block.meeting &= ~block.ready;
        return true;
    }
    if (++block.warp * 32 >= block.threads.size()) {
        if (block.ended == block.threads.size()) return false;
        announce(&Observer::barrier_reached, block);
        ++block.barriers_passed;
        block.result = std::exchange(block.votes, 0);
        block.warp = 0;
    }
    block.ready = block.alive[block.warp];
    return true;
}

// Makes the next thread the running one. False once all have ended.
[[gnu::always_inline]] inline bool take_turn(Block& block) {
    while (block.ready == 0) {
        if (!next_lanes(block)) return false;
    }
    Thread& thread = block.lane(__builtin_ctz(block.ready));
    block.ready &= block.ready - 1;
    running = &thread;
    thread_index = thread.index;
    return true;
}

// Runs threads from their start, until the next in turn is one that has a fiber already.
[[gnu::noinline]] Fiber& run_new_threads(Fiber& fiber) {
    Block& block = *running->block;
    const std::vector<char>& given = block.launch.arguments;
    void* arguments = __builtin_alloca_with_align(given.size(), 512);
    do {
        Thread& thread = *running;
        if (thread.fiber != nullptr) return *thread.fiber;
        thread.fiber = &fiber;
        thread.returned_at = nullptr;
        __real_memcpy(arguments, given.data(), given.size());
        mode = Mode::Kernel;
        block.launch.run(arguments);
        mode = Mode::Runtime;
        thread.fiber = nullptr;
        block.alive[thread.id / 32] &= ~(1U << thread.id % 32);
        ++block.ended;
    } while (take_turn(block));
    return host_fiber;
}

// An idle fiber may wake on another host thread. On arm64 a function keeps the address of its
// thread's variables, so one that touches them must end before the fiber goes idle.
[[gnu::noipa]] Fiber& run_until_idle(Fiber& fiber) {
    Fiber& next = run_new_threads(fiber);
    idle_fibers.push_back(&fiber);
    if (&next != &host_fiber) mode = Mode::Kernel;  // A thread that has begun goes on in this mode.
    return next;
}

[[noreturn]] void fiber_main(Fiber& fiber) {
    while (true) switch_fiber(fiber, run_until_idle(fiber));
}

// Leaves `from` for the running thread.
[[gnu::always_inline]] inline void resume(Fiber& from) {
    Fiber* to = running->fiber;
    mode = to != nullptr ? Mode::Kernel : Mode::Runtime;
    if (to == nullptr) {
        if (idle_fibers.empty()) idle_fibers.push_back(make_fiber(fiber_main));
        to = idle_fibers.back();
        idle_fibers.pop_back();
    }
    if (to != &from) switch_fiber(from, *to);
}

}  // namespace

[[gnu::noinline]] void give_way() {
    mode = Mode::Runtime;
    Thread& thread = *running;
    take_turn(*thread.block);
    resume(*thread.fiber);
}

// Mostly the next lane is waiting already. That case saves no registers but those of the switch.
void barrier(Position position) {
    Thread* thread = running;
    if (thread == nullptr) return;
    thread->barrier = __builtin_return_address(0);
    thread->position = position;
    Block& block = *thread->block;
    if (block.ready == 0) return give_way();
    Thread& next = block.lane(__builtin_ctz(block.ready));
    if (next.fiber == nullptr) return give_way();
    block.ready &= block.ready - 1;
    running = &next;
    thread_index = next.index;
    switch_fiber(*thread->fiber, *next.fiber);
}

int barrier(Position position, bool vote) {
    if (running == nullptr) return 0;
    running->barrier = __builtin_return_address(0);
    running->position = position;
    running->block->votes += vote ? 1 : 0;
    give_way();
    return running->block->result;
}

void returning() {
    Block& block = *running->block;
    running->returned_at = __builtin_return_address(0);
    ++block.returned;
    if (block.barriers_passed == 0) block.early_return = running->returned_at;
}

bool in_kernel() { return mode == Mode::Kernel; }

void run_blocks(Launch& launch) {
    block_size = launch.block;
    grid_size = launch.grid;
    std::vector<Thread> threads;
    threads.reserve(launch.threads());
    for (unsigned id = 0; id < launch.threads(); ++id)
        threads.push_back({nullptr, id, unflatten(id, launch.block)});
    for (std::uint64_t id = 0; id < launch.blocks() && sticky_error == cudaSuccess; ++id) {
        Block block{launch, threads, id, ++blocks_run};
        for (Thread& thread : threads) thread.block = &block;
        for (size_t first = 0; first < threads.size(); first += 32)
            block.alive[first / 32] = ~0U >> (32 - std::min<size_t>(threads.size() - first, 32));
        block.ready = block.alive[0];
        block_index = unflatten(id, launch.grid);
        take_turn(block);
        announce(&Observer::block_began, block);
        resume(host_fiber);
        running = nullptr;
    }
}

void abandon_launch(cudaError_t error) {
    mode = Mode::Runtime;
    sticky_error = error;
    Fiber lost;
    switch_fiber(lost, host_fiber);
    __builtin_unreachable();
}

}  // namespace cuda_emulator
