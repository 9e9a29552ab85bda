// Threads run in a plain loop on one fiber. Only a thread that stops at a barrier keeps its fiber,
// and the loop goes on in another.
#include "core/block.h"

#include <cstring>

#include "core/observer.h"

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

// Threads that have returned do not hold a barrier up, as on every GPU since 2017.
[[gnu::noinline]] bool pass_barrier(Block& block) {
    if (block.waiting == 0) return false;
    announce(&Observer::barrier_reached, block);
    block.waiting = 0;
    block.result = std::exchange(block.votes, 0);
    block.cursor = 0;
    return true;
}

// Makes the next thread the running one. False once all have ended.
[[gnu::always_inline]] inline bool take_turn(Block& block) {
    do {
        while (block.cursor < block.threads.size()) {
            Thread& thread = block.threads[block.cursor++];
            if (thread.fiber == nullptr && thread.id < block.started) continue;
            running = &thread;
            thread_index = thread.index;
            return true;
        }
    } while (pass_barrier(block));
    return false;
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
        ++block.started;
        std::memcpy(arguments, given.data(), given.size());
        mode = Mode::Kernel;
        block.launch.run(arguments);
        mode = Mode::Runtime;
        thread.fiber = nullptr;
        ++block.ended;
    } while (take_turn(block));
    return host_fiber;
}

[[noreturn]] void fiber_main(Fiber& fiber) {
    while (true) {
        Fiber& next = run_new_threads(fiber);
        idle_fibers.push_back(&fiber);
        switch_fiber(fiber, next);
    }
}

// Leaves `from` for the running thread.
[[gnu::always_inline]] inline void resume(Fiber& from) {
    Fiber* to = running->fiber;
    if (to == nullptr) {
        if (idle_fibers.empty()) idle_fibers.push_back(make_fiber(fiber_main));
        to = idle_fibers.back();
        idle_fibers.pop_back();
    }
    if (to != &from) switch_fiber(from, *to);
}

[[gnu::always_inline]] inline const Block& wait_at_barrier(const void* caller, int predicate) {
    const InMode runtime(Mode::Runtime);
    Thread& thread = *running;
    thread.barrier = caller;
    ++thread.block->waiting;
    thread.block->votes += predicate != 0 ? 1 : 0;
    take_turn(*thread.block);
    resume(*thread.fiber);
    return *thread.block;
}

}  // namespace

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

using cuda_emulator::wait_at_barrier;

void __syncthreads() {
    if (cuda_emulator::running != nullptr) wait_at_barrier(__builtin_return_address(0), 0);
}

int __syncthreads_count(int vote) {
    return wait_at_barrier(__builtin_return_address(0), vote).result;
}

int __syncthreads_and(int vote) {
    return wait_at_barrier(__builtin_return_address(0), vote == 0).result == 0;
}

int __syncthreads_or(int vote) {
    return wait_at_barrier(__builtin_return_address(0), vote).result != 0;
}
