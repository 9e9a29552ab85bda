// Runs a launch: one block after another, and a block's warps in turn from barrier to barrier.
#pragma once

#include <span>

#include "core/memory.h"
#include "core/streams.h"
#include "emulator/kernel.h"
#include "emulator/warp.h"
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
    bool has_guard = false;
    size_t printed_bytes = 0;

    std::uint64_t blocks() const { return std::uint64_t{grid.x} * grid.y * grid.z; }
    std::uint64_t threads() const { return std::uint64_t{block.x} * block.y * block.z; }
};

struct Block;

// One lane's part in something that a warp does together.
struct WarpCall {
    WarpOp op;
    unsigned mask;
    long long value;
    int lane, width;  // A shuffle's `lane` becomes the one that it reads.
    const void* caller;
    Site stack = nullptr;  // Of an __activemask.
    long long result = 0;
    bool absent = false;  // The lane that it read took no part.
};

struct Thread {
    Block* block;
    unsigned id;  // Linear, as is a block's.
    uint3 index;
    Fiber* fiber = nullptr;             // From its start to its end.
    const void* barrier = nullptr;      // The call of the last one that it waited at,
    Position position = {};             // and its place in the source.
    WarpCall* call = nullptr;           // While it waits for other lanes.
    const void* returned_at = nullptr;  // The `return` that it left by, if any.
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
    unsigned alive[32] = {};            // Each warp's lanes that have not ended.
    unsigned warp = 0;                  // The one whose turn it is,
    unsigned ready = 0, meeting = 0;    // its lanes that can run, and those that wait for others.
    size_t ended = 0, returned = 0, barriers_passed = 0;
    const void* early_return = nullptr;  // One that a thread took before any barrier.
    int votes = 0, result = 0;           // At the barrier that is filling, and at the last one.

    Thread& lane(int number) const { return threads[32 * warp + number]; }
};

// Calls `action` with the number of each bit that is set.
inline void each_lane(unsigned lanes, const auto& action) {
    for (; lanes != 0; lanes &= lanes - 1) action(__builtin_ctz(lanes));
}

// The emulated thread that this host thread is running, if any.
extern constinit thread_local Thread* running;
inline Launch& running_launch() { return running->block->launch; }

void run_blocks(Launch& launch);
// Lets other threads run, until the running one is ready again. It returns in Kernel mode.
void give_way();
// When no lane of the warp can run: completes what some of them wait in, and returns those lanes.
unsigned complete_meeting(Block& block);
// Leaves the kernel from one of its threads, and makes `error` stick.
[[noreturn]] void abandon_launch(cudaError_t error);

std::string describe_shape(dim3 size);
std::string describe_launch(const Launch& launch);
std::string describe_thread(std::uint64_t thread = running->id,
                            std::uint64_t block = running->block->id,
                            const Launch& launch = running_launch());

}  // namespace cuda_emulator
