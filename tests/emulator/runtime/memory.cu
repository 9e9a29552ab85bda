#include "fixture.cuh"

__device__ int variable[4] = {1, 2, 3, 4};
__constant__ float constant;

TEST_CASE_FIXTURE(Arrays, "allocating") {
    void* pointer = host;
    CHECK(cudaMalloc(&pointer, 0) == cudaSuccess);
    CHECK(pointer == nullptr);
    CHECK(cudaMallocHost(&pointer, 0) == cudaSuccess);
    CHECK(cudaMalloc(nullptr, 4) == cudaErrorInvalidValue);
    CHECK(cudaMallocHost(nullptr, 4) == cudaErrorInvalidValue);
    CHECK(cudaHostAlloc(&pointer, 4, 0x100) == cudaErrorInvalidValue);
    pointer = host;
    CHECK(cudaMalloc(&pointer, size_t{1} << 50) == cudaErrorMemoryAllocation);
    CHECK(pointer == nullptr);
    CHECK(cudaMalloc(&pointer, ~size_t{0}) == cudaErrorMemoryAllocation);
    CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    CHECK(reinterpret_cast<size_t>(device) % 256 == 0);

    size_t pitch = 0;
    CHECK(cudaMallocPitch(&pointer, &pitch, 100, 3) == cudaSuccess);
    CHECK(pitch == 512);
    CHECK(cudaFree(pointer) == cudaSuccess);
}

TEST_CASE_FIXTURE(Arrays, "freeing") {
    CHECK(cudaFree(nullptr) == cudaSuccess);
    CHECK(cudaFreeHost(nullptr) == cudaSuccess);
    CHECK(cudaFree(host) == cudaErrorInvalidValue);
    CHECK(cudaFreeHost(host) == cudaErrorInvalidValue);
    CHECK(cudaFree(device + 1) == cudaErrorInvalidValue);
    CHECK(cudaFreeHost(device) == cudaErrorInvalidValue);
    CHECK(cudaFree(pinned) == cudaErrorInvalidValue);
    CHECK(cudaFree(device) == cudaSuccess);
    CHECK(cudaFree(device) == cudaErrorInvalidValue);
    CHECK(cudaFreeHost(pinned) == cudaSuccess);
    CHECK(cudaFreeHost(pinned) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
}

TEST_CASE_FIXTURE(Arrays, "the size and pointers of a copy") {
    CHECK(cudaMemcpy(device, host, 0, cudaMemcpyHostToDevice) == cudaSuccess);
    CHECK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice) == cudaSuccess);
    CHECK(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(nullptr, device, 4, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(device + 1, host, bytes, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(host, device + 1, bytes, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(device, pinned + 1, bytes, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    CHECK(first_on_device() == 0);
    CHECK(cudaMemcpy(device + 1, host, bytes - 4, cudaMemcpyHostToDevice) == cudaSuccess);
    CHECK(cudaMemcpy2D(device, 16, host, 8, 16, 2, cudaMemcpyHostToDevice) ==
          cudaErrorInvalidPitchValue);
}

TEST_CASE_FIXTURE(Arrays, "the direction of a copy") {
    CHECK(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToDevice) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(host, host + 1, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(host, host + 1, 4, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
    CHECK(cudaMemcpy(host, host + 1, 4, cudaMemcpyHostToHost) == cudaSuccess);
    CHECK(cudaMemcpy(host, host + 1, 4, cudaMemcpyDefault) == cudaSuccess);
    CHECK(cudaMemcpy(device, host, 4, cudaMemcpyHostToHost) == cudaSuccess);
    CHECK(cudaMemcpy(host, device, 4, cudaMemcpyHostToHost) == cudaSuccess);
    CHECK(cudaMemcpy(other_device, device, 4, cudaMemcpyHostToDevice) == cudaSuccess);
    CHECK(cudaMemcpy(other_device, device, 4, cudaMemcpyDeviceToHost) == cudaSuccess);
    CHECK(cudaMemcpy(pinned, device, 4, cudaMemcpyHostToDevice) == cudaSuccess);
    CHECK(cudaMemcpy(device, pinned, 4, cudaMemcpyDeviceToHost) == cudaSuccess);
    CHECK(cudaMemcpy(device, pinned, 4, cudaMemcpyDeviceToDevice) == cudaSuccess);
    CHECK(cudaMemcpy(device, host, 4, static_cast<cudaMemcpyKind>(7)) ==
          cudaErrorInvalidMemcpyDirection);
}

TEST_CASE_FIXTURE(Arrays, "memset") {
    CHECK(cudaMemset(nullptr, 0, 0) == cudaSuccess);
    CHECK(cudaMemset(nullptr, 0, 4) == cudaErrorInvalidValue);
    CHECK(cudaMemset(host, 0, 4) == cudaErrorInvalidValue);
    CHECK(cudaMemset(device, 0, bytes + 1) == cudaErrorInvalidValue);
    CHECK(cudaMemset(device, 0x301, 4) == cudaSuccess);
    CHECK(first_on_device() == 0x01010101);
    CHECK(cudaMemset(pinned, 2, 4) == cudaSuccess);
    CHECK(pinned[0] == 0x02020202);
}

TEST_CASE_FIXTURE(Arrays, "symbols") {
    CHECK(cudaMemcpyFromSymbol(host, variable, 8, 8) == cudaSuccess);
    CHECK(host[1] == 4);
    CHECK(cudaMemcpyToSymbol(variable, host, 20) == cudaErrorInvalidValue);
    CHECK(cudaMemcpyToSymbol(variable, host, 4, 16) == cudaErrorInvalidValue);
    CHECK(cudaMemcpyToSymbol(variable, host, 4, 0, cudaMemcpyDeviceToHost) ==
          cudaErrorInvalidMemcpyDirection);
    CHECK(cudaMemcpyToSymbol(host, host, 4) == cudaErrorInvalidSymbol);
    CHECK(cudaMemcpyToSymbol("constant", host, 4) == cudaErrorInvalidSymbol);
    CHECK(cudaMemcpyToSymbol(constant, host, 4) == cudaSuccess);
    CHECK(cudaMemcpy(variable, host, 4, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
    size_t size = 0;
    CHECK(cudaGetSymbolSize(&size, variable) == cudaSuccess);
    CHECK(size == 16);
}

TEST_CASE_FIXTURE(Arrays, "registering and asking about pointers") {
    cudaPointerAttributes attributes{};
    const auto type_of = [&](const void* pointer) {
        CHECK(cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess);
        return attributes.type;
    };
    CHECK(type_of(device + 3) == cudaMemoryTypeDevice);
    CHECK(type_of(pinned) == cudaMemoryTypeHost);
    CHECK(type_of(host) == cudaMemoryTypeUnregistered);
    void* mapped = nullptr;
    CHECK(cudaHostGetDevicePointer(&mapped, host, 0) == cudaErrorInvalidValue);
    CHECK(cudaHostGetDevicePointer(&mapped, pinned, 0) == cudaSuccess);
    CHECK(mapped == pinned);
    CHECK(cudaHostUnregister(host) == cudaErrorHostMemoryNotRegistered);
    CHECK(cudaHostRegister(host, 0, 0) == cudaErrorInvalidValue);
    CHECK(cudaHostRegister(host, bytes, 0) == cudaSuccess);
    CHECK(type_of(host) == cudaMemoryTypeHost);
    CHECK(cudaHostRegister(host, bytes, 0) == cudaErrorHostMemoryAlreadyRegistered);
    CHECK(cudaHostUnregister(host) == cudaSuccess);
}

const __device__ int primes[] = {2, 3, 5};
const __device__ int seven = 7;

TEST_CASE("constants are symbols") {
    int value = 0;
    CHECK(cudaMemcpyFromSymbol(&value, primes, sizeof value, 2 * sizeof value) == cudaSuccess);
    CHECK(value == 5);
    CHECK(cudaMemcpyFromSymbol(&value, seven, sizeof value) == cudaSuccess);
    CHECK(value == 7);
    CHECK_THREADS(3, primes[t] * seven, t == 2 ? 35 : 7 * (t + 2));
}

TEST_CASE("three dimensions") {
    const cudaExtent extent = make_cudaExtent(3 * sizeof(int), 4, 5);
    cudaPitchedPtr box{};
    REQUIRE(cudaMalloc3D(&box, extent) == cudaSuccess);
    CHECK((box.pitch % 256 == 0 && box.xsize == 12 && box.ysize == 4));
    CHECK(cudaMemset3D(box, 0, extent) == cudaSuccess);
    std::vector<int> host(60, 1);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(host.data(), 12, 3, 4);
    copy.dstPtr = box;
    copy.dstPos = make_cudaPos(4, 1, 2);
    copy.extent = make_cudaExtent(8, 2, 2);
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy) == cudaSuccess);
    copy = {nullptr, {}, box, nullptr, {}, copy.srcPtr, extent, cudaMemcpyDeviceToHost};
    CHECK(cudaMemcpy3D(&copy) == cudaSuccess);
    for (int i = 0; i < 60; ++i) CHECK(host[i] == (i % 3 > 0 && i / 3 % 4 % 3 != 0 && i / 24 == 1));
    copy.extent.height = 5;
    CHECK(cudaMemcpy3D(&copy) == cudaErrorInvalidPitchValue);
    CHECK(cudaFree(box.ptr) == cudaSuccess);
}
