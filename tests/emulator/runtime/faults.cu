// A fault in a kernel spoils the whole process, so each of these suites runs in one of its own.
#undef NDEBUG
#include <cassert>

#include "fixture.cuh"

__global__ void require_zero(int value) { assert(value == 0); }

static void check_that_it_sticks(const Arrays& arrays, cudaError_t fault) {
    CHECK(cudaDeviceSynchronize() == fault);
    CHECK(cudaGetLastError() == fault);
    CHECK(cudaGetLastError() == cudaSuccess);
    CHECK(cudaDeviceSynchronize() == fault);
    void* pointer = nullptr;
    CHECK(cudaMalloc(&pointer, 4) == fault);
    CHECK(cudaMemcpy(arrays.host, arrays.device, 4, cudaMemcpyDeviceToHost) == fault);
    CHECK(cudaFree(arrays.device) == fault);
    cudaGetLastError();
    store<<<1, 1>>>(arrays.device, 1);
    CHECK(cudaGetLastError() == fault);
    int devices = 0;
    CHECK(cudaGetDeviceCount(&devices) == cudaSuccess);
}

TEST_CASE_FIXTURE(Arrays, "a null pointer in a kernel" * doctest::test_suite("fault-address")) {
    store_late<<<1, 1>>>(nullptr, 1);
    CHECK(cudaGetLastError() == cudaSuccess);
    check_that_it_sticks(*this, cudaErrorIllegalAddress);
}

TEST_CASE_FIXTURE(Arrays, "a misaligned store" * doctest::test_suite("fault-alignment")) {
    store<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(device) + 1), 1);
    check_that_it_sticks(*this, cudaErrorMisalignedAddress);
}

TEST_CASE_FIXTURE(Arrays, "a failed assertion" * doctest::test_suite("fault-assert")) {
    require_zero<<<1, 1>>>(1);
    check_that_it_sticks(*this, cudaErrorAssert);
}

__device__ int counter = 5;

TEST_CASE("a reset" * doctest::test_suite("fault-reset")) {
    int value = 9;
    void* memory = nullptr;
    size_t heap = 0;
    cudaMalloc(&memory, 4);
    cudaMemcpyToSymbol(counter, &value, sizeof value);
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20);
    CHECK(cudaDeviceReset() == cudaSuccess);
    CHECK(cudaFree(memory) == cudaErrorInvalidValue);
    CHECK(cudaMemcpyFromSymbol(&value, counter, sizeof value) == cudaSuccess);
    CHECK(value == 5);
    cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
    CHECK(heap == 8 << 20);
}
