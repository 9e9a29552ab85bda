// Threads run in a plain loop on one fiber. Only a thread that stops at a barrier keeps its fiber,
// and the loop goes on in another.
#include "threads.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstring>

#include "checks.h"
#include "shadow.h"

namespace cuda_emulator {

Running running;
uint3 thread_index __asm__("cuda_emulator_thread_index");
uint3 block_index __asm__("cuda_emulator_block_index");
uint3 block_size __asm__("cuda_emulator_block_size");
uint3 grid_size __asm__("cuda_emulator_grid_size");

namespace {

struct Fiber {
    jmp_buf resume_point;  // Unlike swapcontext, a jump needs no system call.
    char* stack = nullptr;
    bool started = false;
    std::uint64_t thread = 0;
    const void* barrier = nullptr;
    Site barrier_site = nullptr;
};

EMULATOR_STATE std::vector<Fiber*> fibers;
EMULATOR_STATE std::vector<Fiber*> waiting;
size_t fibers_in_use = 0;
Fiber* current = nullptr;
jmp_buf scheduler;
std::uint64_t next_thread = 0;
int votes = 0, last_votes = 0, last_voters = 0;

uint3 unflatten(std::uint64_t index, dim3 size) {
    if (index < size.x) return {static_cast<unsigned>(index), 0, 0};
    const std::uint64_t row = index / size.x;
    return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(row % size.y),
            static_cast<unsigned>(row / size.y)};
}

void become(std::uint64_t thread) {
    running.id.thread = thread;
    thread_index = unflatten(thread, block_size);
    stamps.current = stamps.phase + static_cast<std::uint32_t>(thread);
}

void suspend() {
    if (_setjmp(current->resume_point) == 0) _longjmp(scheduler, 1);
}

[[noreturn]] void fiber_main() {
    alignas(64) char arguments[32 << 10];  // CUDA's limit.
    while (true) {
        while (next_thread < running.threads) {
            become(next_thread++);
            std::memcpy(arguments, running.launch->arguments.data(),
                        running.launch->arguments.size());
            mode = Mode::Kernel;
            running.launch->run(arguments);
            mode = Mode::Runtime;
            ++running.threads_ended;
        }
        suspend();
    }
}

[[gnu::noinline]] void resume(Fiber& fiber) {
    current = &fiber;
    running.stack = address_of(fiber.stack);
    if (_setjmp(scheduler) != 0) return;
    if (current->started) _longjmp(current->resume_point, 1);
    current->started = true;
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {current->stack, 0, stack_size};
    makecontext(&context, fiber_main, 0);
    setcontext(&context);
}

Fiber* idle_fiber() {
    if (fibers_in_use == fibers.size()) {
        void* stack = mmap(nullptr, stack_size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (stack == MAP_FAILED) out_of_host_memory();
        mprotect(stack, size_t{64} << 10, PROT_NONE);
        fibers.push_back(new Fiber{{}, static_cast<char*>(stack)});
    }
    return fibers[fibers_in_use++];
}

// Threads that have returned do not hold a barrier up, as on every GPU since 2017.
bool all_at_one_barrier() {
    const Fiber& first = *waiting.front();
    for (const Fiber* other : waiting) {
        if (other->barrier == first.barrier) continue;
        defer_error({"bad-barrier",
                     first.barrier_site,
                     describe_thread({running.id.block, first.thread}) +
                         " waits at this __syncthreads, but " +
                         describe_thread({running.id.block, other->thread}) + " waits at another",
                     {{other->barrier_site, "the other one is here"},
                      {first.barrier_site,
                       "all threads of a block must reach the same __syncthreads, so move it out "
                       "of the `if`"}}});
        sticky_error = cudaErrorLaunchFailure;
        return false;
    }
    return true;
}

void run_block() {
    next_thread = fibers_in_use = 0;
    while (next_thread < running.threads && sticky_error == cudaSuccess) resume(*idle_fiber());
    std::vector<Fiber*> released;
    while (!waiting.empty() && sticky_error == cudaSuccess && all_at_one_barrier()) {
        released.swap(waiting);
        waiting.clear();
        last_votes = votes;
        last_voters = static_cast<int>(released.size());
        votes = 0;
        begin_phase();
        for (Fiber* fiber : released) {
            become(fiber->thread);
            if (sticky_error == cudaSuccess) resume(*fiber);
        }
    }
}

void wait_at_barrier(const void* caller, int predicate) {
    if (mode != Mode::Kernel) return;
    const InMode runtime(Mode::Runtime);
    current->thread = running.id.thread;
    current->barrier = caller;
    if (waiting.empty() || waiting.back()->barrier != caller)
        current->barrier_site = site_of(caller);
    waiting.push_back(current);
    votes += predicate != 0 ? 1 : 0;
    suspend();
}

}  // namespace

void run_threads() {
    const Launch& launch = *running.launch;
    block_size = launch.block;
    grid_size = launch.grid;
    for (std::uint64_t block = 0; block < launch.blocks() && sticky_error == cudaSuccess; ++block) {
        running.id.block = block;
        ++running.block_serial;
        block_index = unflatten(block, launch.grid);
        begin_block();
        run_block();
        if (launch_is_slow != 0) explain_slow_launch();
    }
}

void abandon_launch(cudaError_t error) {
    mode = Mode::Runtime;
    sticky_error = error;
    _longjmp(scheduler, 1);
}

}  // namespace cuda_emulator

void __syncthreads() { cuda_emulator::wait_at_barrier(__builtin_return_address(0), 0); }

int __syncthreads_count(int predicate) {
    cuda_emulator::wait_at_barrier(__builtin_return_address(0), predicate);
    return cuda_emulator::last_votes;
}

int __syncthreads_and(int predicate) {
    cuda_emulator::wait_at_barrier(__builtin_return_address(0), predicate);
    return cuda_emulator::last_votes == cuda_emulator::last_voters ? 1 : 0;
}

int __syncthreads_or(int predicate) {
    cuda_emulator::wait_at_barrier(__builtin_return_address(0), predicate);
    return cuda_emulator::last_votes != 0 ? 1 : 0;
}
