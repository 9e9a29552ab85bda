// What a program asks about a kernel, or sets for it.
#include <algorithm>

#include "api/call.h"
#include "model/card.h"

using namespace cuda_emulator;

namespace {

thread_local const Facts** asking = nullptr;
EMULATOR_STATE std::map<const Facts*, size_t> dynamic_limits;

// Only a kernel's own code knows it, so it is called, with no arguments.
const Facts& facts_at(const void* kernel) {
    const Facts* facts = nullptr;
    asking = &facts;
    if (kernel != nullptr) reinterpret_cast<void (*)()>(const_cast<void*>(kernel))();
    asking = nullptr;
    if (facts != nullptr) return *facts;
    refuse("bad-argument", "was given something that is not a kernel", "", {},
           cudaErrorInvalidDeviceFunction);
}

int most_threads(const Facts& facts) {
    return facts.most_threads != 0 ? int(facts.most_threads) : 1024;
}

int resident(const Facts& facts, int threads, size_t shared_bytes) {
    if (threads > 1024 || shared_bytes > most_dynamic_shared_bytes(facts)) return 0;
    return blocks_that_fit(threads, facts.static_shared_bytes + shared_bytes);
}

}  // namespace

bool cuda_emulator::tell_facts(Facts& facts, size_t most_threads, bool has_guard) {
    facts.most_threads = most_threads;
    facts.has_guard = has_guard;
    if (asking != nullptr) *asking = &facts;
    return asking != nullptr;
}

size_t cuda_emulator::most_dynamic_shared_bytes(const Facts& facts) {
    if (dynamic_limits.contains(&facts)) return dynamic_limits[&facts];
    return usual_shared_bytes - std::min(facts.static_shared_bytes, usual_shared_bytes);
}

cudaError_t cuda_emulator::resident_blocks(int* blocks, const void* kernel, int threads,
                                           size_t shared_bytes) {
    const auto answer = [&] {
        if (threads <= 0) refuse("bad-argument", "was given a block with no threads");
        result(blocks) = resident(facts_at(kernel), threads, shared_bytes);
    };
    return runtime_call(answer, "the occupancy query");
}

cudaError_t cuda_emulator::best_shape(int* blocks, int* threads, const void* kernel,
                                      size_t shared_bytes, int most) {
    const auto answer = [&] {
        const Facts& facts = facts_at(kernel);
        result(threads) = std::min(most > 0 ? most : 1024, most_threads(facts));
        cudaDeviceGetAttribute(&result(blocks), cudaDevAttrMultiProcessorCount, 0);
        *blocks *= resident(facts, *threads, shared_bytes);
    };
    return runtime_call(answer, "the occupancy query");
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    return runtime_call([&] {
        const Facts& facts = facts_at(kernel);
        if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
        const size_t room = most_shared_bytes - facts.static_shared_bytes;
        if (static_cast<size_t>(value) > room)
            refuse("bad-argument",
                   text("asks for %d bytes of shared memory, and there are %zu", value, room));
        dynamic_limits[&facts] = value;
    });
}

// The emulator has no registers, so their number is nominal.
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    return runtime_call([&] {
        const Facts& facts = facts_at(kernel);
        result(attributes) = {facts.static_shared_bytes,
                              0,
                              0,
                              most_threads(facts),
                              32,
                              90,
                              90,
                              int(most_dynamic_shared_bytes(facts))};
    });
}
