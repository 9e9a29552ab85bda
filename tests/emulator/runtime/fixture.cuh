// Questions for the runtime at its edges. The same sources run on the emulator and on a GPU, and
// every expected answer is the one that CUDA 13 gives on a GPU.
#pragma once

#include <cuda_runtime.h>
#include <doctest/doctest.h>

#include <vector>

constexpr size_t count = 256, bytes = count * sizeof(int);

// One array of each kind, and no error left over from the test before.
struct Arrays {
    int* device = nullptr;
    int* other_device = nullptr;
    int* pinned = nullptr;
    std::vector<int> pageable = std::vector<int>(count, 7);
    int* host = pageable.data();

    Arrays() {
        cudaGetLastError();
        REQUIRE(cudaMalloc(&device, bytes) == cudaSuccess);
        REQUIRE(cudaMalloc(&other_device, bytes) == cudaSuccess);
        REQUIRE(cudaMallocHost(&pinned, bytes) == cudaSuccess);
        REQUIRE(cudaMemset(device, 0, bytes) == cudaSuccess);
        REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    }
    Arrays(const Arrays&) = delete;
    Arrays& operator=(const Arrays&) = delete;
    ~Arrays() {
        cudaFree(device);
        cudaFree(other_device);
        cudaFreeHost(pinned);
    }

    int first_on_device() const {
        int value = -1;
        cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
        return value;
    }
};

// Stores a value after about a tenth of a second, so that on a GPU too the host runs ahead of it.
static __global__ void store_late(int* to, int value) {
    const long long start = clock64();
    while (clock64() - start < 200'000'000) {
    }
    *to = value;
}

static __global__ void store(int* to, int value) {
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0)
        *to = value;
}

// CUDA 12 calls a bad launch shape a bad configuration.
constexpr cudaError_t bad_shape =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

template <class Work>
__global__ void answer(Work work, long long* answers) {
    const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    answers[thread] = work(thread);
}

// What `work`, a device lambda, returns in each thread of one block.
using Answers = std::vector<long long>;
template <class Work>
Answers ask(dim3 block, Work work) {
    Answers answers(size_t{block.x} * block.y * block.z);
    long long* device = nullptr;
    REQUIRE(cudaMalloc(&device, answers.size() * 8) == cudaSuccess);
    answer<<<1, block>>>(work, device);
    REQUIRE(cudaMemcpy(answers.data(), device, answers.size() * 8, cudaMemcpyDefault) ==
            cudaSuccess);
    cudaFree(device);
    return answers;
}

// Some questions need a newer GPU than the oldest that the course builds for.
inline int major_version() {
    int major = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
    return major;
}

// In each thread t of a block, `got` on the device equals `wanted` on the host.
#define CHECK_THREADS(block, got, wanted)                                                   \
    {                                                                                       \
        const Answers answers =                                                             \
            ask(block, [] __device__(int t [[maybe_unused]]) -> long long { return got; }); \
        int t = 0;                                                                          \
        while (t + 1 < int(answers.size()) && answers[t] == (long long)(wanted)) ++t;       \
        CHECK_MESSAGE(answers[t] == (long long)(wanted), #got " in thread ", t);            \
    }

// The same for what an older card, such as sm_61, can neither compile nor run.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define FROM_SM_70(got) 0
#else
#define FROM_SM_70(got) got
#endif
#define CHECK_FROM_SM_70(block, got, wanted) \
    if (major_version() >= 7) CHECK_THREADS(block, FROM_SM_70(got), wanted)
