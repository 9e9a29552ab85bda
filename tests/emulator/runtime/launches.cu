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
