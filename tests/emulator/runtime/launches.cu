#include <string>
#include <thread>

#include "fixture.cuh"

__global__ void __launch_bounds__(64) bounded() {}

TEST_CASE_FIXTURE(Arrays, "launch limits") {
    const auto launch = [&](dim3 grid, dim3 block, size_t shared = 0) {
        store<<<grid, block, shared>>>(device, 1);
        return cudaGetLastError();
    };
    CHECK(launch(0, 1) == bad_shape);
    CHECK(launch(1, 0) == bad_shape);
    CHECK(launch(1, 1025) == bad_shape);
    CHECK(launch(1, dim3(32, 33)) == bad_shape);
    CHECK(launch(1, dim3(1, 1, 65)) == bad_shape);
    CHECK(launch(dim3(1, 65536), 1) == bad_shape);
    CHECK(launch(dim3(1, 1, 65536), 1) == bad_shape);
    CHECK(launch(0x80000000U, 1) == bad_shape);
    CHECK(launch(1, 1, 48 * 1024 + 1) == cudaErrorInvalidValue);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    CHECK(first_on_device() == 0);

    CHECK(launch(1, 1024) == cudaSuccess);
    CHECK(launch(1, dim3(1, 1024)) == cudaSuccess);
    CHECK(launch(1, dim3(4, 4, 64)) == cudaSuccess);
    CHECK(launch(dim3(1, 65535), 1) == cudaSuccess);
    CHECK(launch(1, 1, 48 * 1024) == cudaSuccess);
    CHECK(first_on_device() == 1);

    bounded<<<1, 65>>>();
    CHECK(cudaGetLastError() == cudaErrorInvalidValue);
}

TEST_CASE_FIXTURE(Arrays, "the last error") {
    store<<<0, 1>>>(device, 1);
    CHECK(cudaPeekAtLastError() == bad_shape);
    CHECK(cudaMemset(device, 0, 4) == cudaSuccess);
    store<<<1, 1>>>(device, 1);
    CHECK(cudaPeekAtLastError() == bad_shape);
    CHECK(cudaSetDevice(-1) == cudaErrorInvalidDevice);
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    CHECK(cudaGetLastError() == cudaSuccess);

    cudaError_t elsewhere = cudaErrorUnknown;
    cudaFree(host);
    std::thread([&] { elsewhere = cudaGetLastError(); }).join();
    CHECK(elsewhere == cudaSuccess);
    CHECK(cudaGetLastError() == cudaErrorInvalidValue);
}

TEST_CASE("the names of errors") {
    const auto text = [](int code) {
        return std::string(cudaGetErrorString(static_cast<cudaError_t>(code)));
    };
    CHECK(std::string(cudaGetErrorName(cudaErrorNotReady)) == "cudaErrorNotReady");
    CHECK(text(0) == "no error");
    CHECK(text(1) == "invalid argument");
    CHECK(text(2) == "out of memory");
    CHECK(text(21) == "invalid copy direction for memcpy");
    CHECK(text(400) == "invalid resource handle");
    CHECK(text(600) == "device not ready");
    CHECK(text(700) == "an illegal memory access was encountered");
    CHECK(text(710) == "device-side assert triggered");
    CHECK(text(716) == "misaligned address");
    CHECK(text(998) == "unrecognized error code");
}

TEST_CASE("the device") {
    int devices = 0, value = 0;
    cudaDeviceProp properties{};
    CHECK(cudaGetDeviceCount(nullptr) == cudaErrorInvalidValue);
    CHECK(cudaGetDeviceCount(&devices) == cudaSuccess);
    CHECK(cudaSetDevice(devices) == cudaErrorInvalidDevice);
    CHECK(cudaGetDeviceProperties(&properties, devices) == cudaErrorInvalidDevice);
    CHECK(cudaGetDeviceProperties(nullptr, 0) == cudaErrorInvalidValue);
    CHECK(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, devices) == cudaErrorInvalidDevice);
    CHECK(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0) == cudaErrorInvalidValue);
    CHECK(cudaGetDeviceProperties(&properties, 0) == cudaSuccess);
    CHECK(properties.warpSize == 32);
    CHECK(properties.maxThreadsPerBlock == 1024);
    CHECK(properties.maxGridSize[0] == 2147483647);
    CHECK(properties.sharedMemPerBlock == 48 * 1024);
    CHECK(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0) == cudaSuccess);
    CHECK(value == properties.multiProcessorCount);
}

TEST_CASE("vector types") {
    CHECK(alignof(float2) == 8);
    CHECK(alignof(float3) == 4);
    CHECK(alignof(float4) == 16);
    CHECK(alignof(uchar4) == 4);
    CHECK(alignof(short4) == 8);
    CHECK(alignof(double2) == 16);
    CHECK(sizeof(dim3) == 12);
}

__global__ void both_kinds_of_shared(int* out) {
    __shared__ int fixed[8192];
    extern __shared__ int more[];
    fixed[*out] = more[*out] = 2;
    *out = fixed[blockIdx.x] + more[blockIdx.x];
}

TEST_CASE_FIXTURE(Arrays, "a kernel's limit of shared memory") {
    const auto launch = [&](size_t shared) {
        both_kinds_of_shared<<<1, 1, shared>>>(device);
        return cudaGetLastError();
    };
    const auto allow = [](int shared) {
        const cudaError_t status = cudaFuncSetAttribute(
            both_kinds_of_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, shared);
        cudaGetLastError();
        return status;
    };
    cudaFuncAttributes attributes{};
    CHECK(cudaFuncGetAttributes(&attributes, both_kinds_of_shared) == cudaSuccess);
    CHECK(attributes.sharedSizeBytes == 32768);
    CHECK(attributes.maxDynamicSharedSizeBytes == 16384);
    CHECK(launch(16385) == cudaErrorInvalidValue);
    CHECK(launch(16384) == cudaSuccess);
    CHECK(first_on_device() == 4);
    CHECK(allow(1 << 20) == cudaErrorInvalidValue);
    CHECK(allow(32768) == cudaSuccess);
    CHECK(launch(32768) == cudaSuccess);
    CHECK(allow(1024) == cudaSuccess);
    CHECK(launch(1025) == cudaErrorInvalidValue);
    CHECK(cudaFuncGetAttributes(&attributes, bounded) == cudaSuccess);
    CHECK(attributes.maxThreadsPerBlock == 64);
}

TEST_CASE("occupancy counts shared memory") {
    int blocks = -1, threads = 0, shared = 0;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 32, 1 << 20) ==
          cudaSuccess);
    CHECK(blocks == 0);
    cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 32, 40000);
    CHECK(blocks == shared / 41088);
    cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded);
    CHECK(threads == 64);
}

static __device__ bool can_allocate(size_t size) {
    char* memory = new char[size];
    if (memory == nullptr) return false;
    *static_cast<volatile char*>(memory) = 1;
    delete[] memory;
    return true;
}

static __host__ __device__ int side() {
#ifdef __CUDA_ARCH__
    return 1;
#else
    return 2;
#endif
}

TEST_CASE("what device code asks of the runtime") {
    CHECK_THREADS(1, printf("%.0d%.0d", t, t), 2);
    CHECK_THREADS(1, can_allocate(t + (1 << 20)), true);
    CHECK_THREADS(1, can_allocate(t + (64 << 20)), false);
    CHECK_THREADS(1, side(), 1);
    CHECK(side() == 2);
    size_t heap = 0;
    CHECK(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize) == cudaSuccess);
    CHECK(heap == 8 << 20);
}
