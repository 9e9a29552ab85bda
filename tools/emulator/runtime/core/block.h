// Runs a launch: one block after another, and a block's threads in turn from barrier to barrier.
#pragma once

#include <span>

#include "core/memory.h"
#include "core/streams.h"
#include "emulator/kernel.h"
#include "platform/fibers.h"

namespace cuda_emulator {

struct Launch {
    const char* name;
    Site site;
    dim3 grid, block;
    size_t shared_bytes;
    void (*run)(void* arguments);
    std::vector<char> arguments = {};
    std::vector<Parameter> parameters = {};
    size_t printed_bytes = 0;

    std::uint64_t blocks() const { return std::uint64_t{grid.x} * grid.y * grid.z; }
    std::uint64_t threads() const { return std::uint64_t{block.x} * block.y * block.z; }
};

struct Block;

struct Thread {
    Block* block;
    unsigned id;  // Linear, as is a block's.
    uint3 index;
    Fiber* fiber = nullptr;         // From its start to its end.
    const void* barrier = nullptr;  // The call that it waits in.
};

struct Block {
    struct Variable {
        const void* declaration;
        Region* region;
    };
    Launch& launch;
    std::span<Thread> threads;
    std::uint64_t id, serial;           // Within the launch, and over the whole run.
    std::vector<Variable> shared = {};  // The __shared__ variables that its threads declared.
    size_t started = 0, ended = 0, cursor = 0;
    int waiting = 0, votes = 0;  // At the barrier that is filling.
    int result = 0;              // The votes at the last one.
};

// The emulated thread that this host thread is running, if any.
extern constinit thread_local Thread* running;
inline Launch& running_launch() { return running->block->launch; }

void run_blocks(Launch& launch);
// Leaves the kernel from one of its threads, and makes `error` stick.
[[noreturn]] void abandon_launch(cudaError_t error);

std::string describe_shape(dim3 size);
std::string describe_launch(const Launch& launch);
std::string describe_thread(std::uint64_t thread = running->id,
                            std::uint64_t block = running->block->id);

}  // namespace cuda_emulator
