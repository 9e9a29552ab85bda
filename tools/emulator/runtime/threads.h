// Runs a launch: one block after another, and a block's threads in turn from barrier to barrier.
#pragma once

#include <string>
#include <vector>

#include "emulator/kernel.h"
#include "streams.h"

namespace cuda_emulator {

struct Launch {
    const char* name;
    dim3 grid, block;
    size_t shared_bytes;
    void (*run)(void* arguments);
    std::vector<char> arguments;
    std::vector<Parameter> parameters;

    std::uint64_t blocks() const { return std::uint64_t{grid.x} * grid.y * grid.z; }
    std::uint64_t threads() const { return std::uint64_t{block.x} * block.y * block.z; }
};

struct ThreadId {
    std::uint64_t block, thread;  // Linear indices.
};

struct Running {
    const Launch* launch = nullptr;
    Site site = nullptr;
    ThreadId id{};
    std::uint64_t threads = 0;                          // In a block.
    std::uint64_t launch_serial = 0, block_serial = 0;  // Counted over the whole run.
    std::uint64_t threads_ended = 0;                    // Likewise.
    std::uintptr_t stack = 0;
    size_t printed_bytes = 0;
};
extern Running running;

// A GPU gives a thread at most 512 KiB of local memory.
constexpr size_t stack_size = size_t{640} << 10;

void run_threads();
// Leaves the kernel from one of its threads, and makes `error` stick.
[[noreturn]] void abandon_launch(cudaError_t error);

std::string describe_shape(dim3 size);
std::string describe_launch(const Launch& launch);
std::string describe_thread(ThreadId id = running.id);

}  // namespace cuda_emulator
