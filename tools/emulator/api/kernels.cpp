// What a program asks about a kernel, or sets for it.
#include <algorithm>

#include "api/call.h"
#include "model/assembler.h"
#include "model/card.h"

using namespace cuda_emulator;

namespace {

int most_threads(const Kernel& kernel) {
    const size_t bound = kernel.checked->source->most_threads;
    return bound != 0 ? int(bound) : 1024;
}

int resident(const Kernel& kernel, int threads, size_t shared_bytes) {
    if (threads > 1024 || shared_bytes > kernel.most_dynamic_shared_bytes) return 0;
    return blocks_that_fit(threads, kernel.static_shared_bytes + shared_bytes,
                           registers_of(kernel).count);
}

}  // namespace

Kernel& cuda_emulator::kernel_at(const void* host_function) {
    if (Kernel* kernel = find_kernel(host_function)) return *kernel;
    refuse("bad-argument", "was given something that is not a kernel", "", {},
           cudaErrorInvalidDeviceFunction);
}

cudaError_t cuda_emulator::resident_blocks(int* blocks, const void* kernel, int threads,
                                           size_t shared_bytes) {
    const auto answer = [&] {
        if (threads <= 0) refuse("bad-argument", "was given a block with no threads");
        result(blocks) = resident(kernel_at(kernel), threads, shared_bytes);
    };
    return runtime_call(answer, "the occupancy query");
}

cudaError_t cuda_emulator::best_shape(int* blocks, int* threads, const void* kernel,
                                      size_t shared_bytes, int most) {
    const auto answer = [&] {
        Kernel& found = kernel_at(kernel);
        result(threads) = std::min(most > 0 ? most : 1024, most_threads(found));
        cudaDeviceGetAttribute(&result(blocks), cudaDevAttrMultiProcessorCount, 0);
        *blocks *= resident(found, *threads, shared_bytes);
    };
    return runtime_call(answer, "the occupancy query");
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    return runtime_call([&] {
        Kernel& found = kernel_at(kernel);
        if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
        const size_t room = most_shared_bytes - found.static_shared_bytes;
        if (static_cast<size_t>(value) > room)
            refuse("bad-argument",
                   text("asks for %d bytes of shared memory, and there are %zu", value, room));
        found.most_dynamic_shared_bytes = value;
    });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    return runtime_call([&] {
        Kernel& found = kernel_at(kernel);
        result(attributes) = {
            found.static_shared_bytes,
            0,
            found.optimised->source->local_bytes + registers_of(found).spilled_bytes,
            most_threads(found),
            registers_of(found).count,
            90,
            90,
            int(found.most_dynamic_shared_bytes)};
    });
}
