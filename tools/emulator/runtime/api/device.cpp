// The one emulated device. Its limits are those of every current GPU. Its clocks and sizes are
// nominal: they only keep a program's arithmetic away from zero.
#include <algorithm>
#include <climits>
#include <cstring>

#include "api/call.h"

using namespace cuda_emulator;

namespace {

constexpr int runtime_version = 13000;

cudaDeviceProp device_properties() {
    cudaDeviceProp p{};
    std::strncpy(p.name, "CPU emulator", sizeof p.name);
    p.totalGlobalMem = settings().memory_bytes;
    p.sharedMemPerBlock = p.sharedMemPerBlockOptin = most_shared_bytes;
    p.sharedMemPerMultiprocessor = p.totalConstMem = size_t{64} << 10;
    p.memPitch = INT_MAX;
    p.textureAlignment = 512;
    p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = 1024;
    p.maxThreadsDim[2] = 64;
    p.maxGridSize[0] = INT_MAX;
    p.maxGridSize[1] = p.maxGridSize[2] = 65535;
    p.warpSize = 32;
    p.major = 7;
    p.minor = 5;
    p.multiProcessorCount = 4;
    p.maxThreadsPerMultiProcessor = 2048;
    p.maxBlocksPerMultiProcessor = 32;
    p.regsPerBlock = p.regsPerMultiprocessor = 65536;
    p.clockRate = p.memoryClockRate = 1000000;
    p.memoryBusWidth = 64;
    p.l2CacheSize = 1 << 20;
    p.asyncEngineCount = 2;
    p.deviceOverlap = p.concurrentKernels = p.canMapHostMemory = p.unifiedAddressing = 1;
    p.managedMemory = p.concurrentManagedAccess = 1;
    return p;
}

cudaError_t check_device(const Call& call, int device) {
    if (device == 0) return cudaSuccess;
    return call.refuse(cudaErrorInvalidDevice, "bad-argument", text("was given device %d", device),
                       "devices count from 0, and the emulator has one");
}

// These answer even after a kernel's fault.
template <class Body>
cudaError_t device_query(const char* name, Body body) {
    const Call call(name);
    const cudaError_t status = body(call);
    return status == cudaSuccess ? status : Call::finish(status);
}

}  // namespace

cudaError_t cuda_emulator::resident_blocks(int* per_multiprocessor, int* per_device, int threads) {
    return runtime_call("the occupancy query", [&](const Call& call) {
        if (threads <= 0) return call.refuse_value("was given a block with no threads");
        const cudaDeviceProp p = device_properties();
        const int blocks =
            threads > p.maxThreadsPerBlock
                ? 0
                : std::min(p.maxThreadsPerMultiProcessor / ((threads + 31) / 32 * 32),
                           p.maxBlocksPerMultiProcessor);
        return per_device != nullptr ? call.answer(per_device, blocks * p.multiProcessorCount)
                                     : call.answer(per_multiprocessor, blocks);
    });
}

cudaError_t cudaGetDeviceCount(int* count) {
    return device_query(__func__, [&](const Call& call) { return call.answer(count, 1); });
}

cudaError_t cudaGetDevice(int* device) {
    return device_query(__func__, [&](const Call& call) { return call.answer(device, 0); });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return cudaGetDevice(device); }

cudaError_t cudaSetDevice(int device) {
    return device_query(__func__, [&](const Call& call) { return check_device(call, device); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return device_query(__func__, [&](const Call& call) {
        return flags > 0xff ? call.refuse_value("was given unknown flags") : cudaSuccess;
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return device_query(__func__, [&](const Call& call) {
        return device != 0 ? check_device(call, device)
                           : call.answer(properties, device_properties());
    });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return device_query(__func__, [&](const Call& call) {
        if (device != 0) return check_device(call, device);
        const cudaDeviceProp properties = device_properties();
#define ANSWER(name, number, member)    \
    if (attribute == cudaDevAttr##name) \
        return call.answer(value, static_cast<int>(properties.member));
        CUDA_EMULATOR_ATTRIBUTES(ANSWER)
        return call.refuse_value("was given an unknown attribute");
    });
}

cudaError_t cudaDriverGetVersion(int* version) {
    return device_query(__func__,
                        [&](const Call& call) { return call.answer(version, runtime_version); });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    return device_query(__func__,
                        [&](const Call& call) { return call.answer(version, runtime_version); });
}

cudaError_t cudaDeviceSynchronize() {
    return runtime_call(__func__, [&](const Call& call) {
        host_wait(everything_queued(), call.name());
        return cudaSuccess;
    });
}

cudaError_t cudaDeviceReset() {
    return device_query(__func__, [&](const Call& call) {
        host_wait(everything_queued(), call.name());
        for (Region* region : live_regions()) {
            if (region->origin != Origin::Variable) release(*region, here());
        }
        return cudaSuccess;
    });
}
