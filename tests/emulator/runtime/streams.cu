#include <chrono>
#include <thread>

#include "fixture.cuh"

namespace {

struct Streams : Arrays {
    cudaStream_t blocking = nullptr, second = nullptr, independent = nullptr;
    cudaEvent_t start = nullptr, stop = nullptr, untimed = nullptr;
    float milliseconds = -1;

    Streams() {
        cudaStreamCreate(&blocking);
        cudaStreamCreate(&second);
        cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking);
        cudaEventCreate(&start);
        cudaEventCreate(&stop);
        cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
        store<<<1, 1>>>(other_device, 0);  // Loading a kernel can wait for others, so do it now.
        REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    }
    Streams(const Streams&) = delete;
    Streams& operator=(const Streams&) = delete;
    ~Streams() {
        for (cudaStream_t stream : {blocking, second, independent}) cudaStreamDestroy(stream);
        for (cudaEvent_t event : {start, stop, untimed}) cudaEventDestroy(event);
    }
};

}  // namespace

TEST_CASE_FIXTURE(Streams, "handles and flags") {
    cudaStream_t stream = nullptr;
    cudaEvent_t event = nullptr;
    CHECK(cudaStreamCreate(nullptr) == cudaErrorInvalidValue);
    CHECK(cudaStreamCreateWithFlags(&stream, 0x100) == cudaErrorInvalidValue);
    CHECK(cudaStreamDestroy(nullptr) == cudaErrorInvalidResourceHandle);
    CHECK(cudaEventCreate(nullptr) == cudaErrorInvalidValue);
    CHECK(cudaEventCreateWithFlags(&event, 0x100) == cudaErrorInvalidValue);
    CHECK(cudaEventRecord(nullptr) == cudaErrorInvalidResourceHandle);
    CHECK(cudaEventQuery(nullptr) == cudaErrorInvalidResourceHandle);
    CHECK(cudaEventSynchronize(nullptr) == cudaErrorInvalidResourceHandle);
    CHECK(cudaEventDestroy(nullptr) == cudaErrorInvalidResourceHandle);
    CHECK(cudaStreamWaitEvent(blocking, nullptr) == cudaErrorInvalidResourceHandle);
    CHECK(cudaEventElapsedTime(&milliseconds, nullptr, nullptr) == cudaErrorInvalidResourceHandle);
}

TEST_CASE_FIXTURE(Streams, "an event that was never recorded") {
    CHECK(cudaEventQuery(start) == cudaSuccess);
    CHECK(cudaEventSynchronize(start) == cudaSuccess);
    CHECK(cudaStreamWaitEvent(blocking, start) == cudaSuccess);
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop) == cudaErrorInvalidResourceHandle);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop) == cudaErrorInvalidResourceHandle);
    CHECK(milliseconds == -1);
}

TEST_CASE_FIXTURE(Streams, "events around unfinished and finished work") {
    cudaEventRecord(start);
    store_late<<<1, 1>>>(device, 1);
    cudaEventRecord(stop);
    cudaEventRecord(untimed);
    CHECK(cudaEventQuery(stop) == cudaErrorNotReady);
    CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
    CHECK(cudaGetLastError() == cudaSuccess);
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop) == cudaErrorNotReady);
    CHECK(cudaGetLastError() == cudaSuccess);

    CHECK(cudaEventSynchronize(untimed) == cudaSuccess);
    CHECK(cudaEventQuery(stop) == cudaSuccess);
    CHECK(cudaEventElapsedTime(&milliseconds, start, untimed) == cudaErrorInvalidResourceHandle);
    CHECK(cudaEventElapsedTime(nullptr, start, stop) == cudaErrorInvalidValue);
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop) == cudaSuccess);
    CHECK(milliseconds > 0);
    CHECK(cudaEventElapsedTime(&milliseconds, stop, start) == cudaSuccess);
    CHECK(milliseconds < 0);
    CHECK(cudaEventElapsedTime(&milliseconds, stop, stop) == cudaSuccess);
    CHECK(milliseconds == 0);
}

TEST_CASE_FIXTURE(Streams, "polling ends") {
    store_late<<<1, 1, 0, blocking>>>(pinned, 3);
    while (cudaStreamQuery(blocking) == cudaErrorNotReady) {
    }
    CHECK(pinned[0] == 3);
}

TEST_CASE_FIXTURE(Streams, "the default stream waits for blocking streams") {
    store_late<<<1, 1, 0, blocking>>>(device, 4);
    CHECK(cudaStreamQuery(second) == cudaSuccess);
    CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
    CHECK(first_on_device() == 4);
    store_late<<<1, 1, 0, blocking>>>(device, 5);
    CHECK(cudaStreamSynchronize(nullptr) == cudaSuccess);
    CHECK(cudaStreamQuery(blocking) == cudaSuccess);
}

TEST_CASE_FIXTURE(Streams, "blocking streams wait for the default stream") {
    store_late<<<1, 1>>>(device, 6);
    cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, blocking);
    cudaStreamSynchronize(blocking);
    CHECK(pinned[0] == 6);
}

TEST_CASE_FIXTURE(Streams, "a non-blocking stream goes its own way") {
    store_late<<<1, 1, 0, independent>>>(other_device, 7);
    CHECK(first_on_device() == 0);
    CHECK(cudaStreamQuery(independent) == cudaErrorNotReady);
}

TEST_CASE_FIXTURE(Streams, "a stream waits for an event as it was recorded at the time") {
    store_late<<<1, 1, 0, independent>>>(device, 8);
    cudaEventRecord(untimed, independent);
    cudaStreamWaitEvent(second, untimed);
    cudaEventRecord(untimed, blocking);
    cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, second);
    cudaStreamSynchronize(second);
    CHECK(pinned[0] == 8);
}

TEST_CASE_FIXTURE(Streams, "an asynchronous copy is done with pageable memory on return") {
    store_late<<<1, 1, 0, blocking>>>(device, 9);
    cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, blocking);
    CHECK(host[0] == 9);
    store_late<<<1, 1, 0, blocking>>>(other_device, 0);
    host[0] = 10;
    cudaMemcpyAsync(device, host, 4, cudaMemcpyHostToDevice, blocking);
    host[0] = 11;
    CHECK(first_on_device() == 10);
}

TEST_CASE_FIXTURE(Streams, "which calls wait") {
    store_late<<<1, 1>>>(device, 12);
    cudaMemset(other_device, 0, 4);
    cudaMemcpy(other_device, device, 4, cudaMemcpyDeviceToDevice);
    cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost);
    CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
    cudaFree(other_device);
    CHECK(cudaStreamQuery(nullptr) == cudaSuccess);
}

TEST_CASE_FIXTURE(Streams, "work outlives its stream") {
    cudaStream_t brief = nullptr;
    cudaStreamCreate(&brief);
    store_late<<<1, 1, 0, brief>>>(device, 13);
    CHECK(cudaStreamDestroy(brief) == cudaSuccess);
    CHECK(first_on_device() == 13);
}

TEST_CASE_FIXTURE(Arrays, "calls that wait, or do not, against expectation") {
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    store_late<<<1, 1, 0, stream>>>(device, 1);
    cudaMemcpyAsync(pinned + 1, pinned, sizeof(int), cudaMemcpyHostToHost, stream);
    CHECK(cudaStreamQuery(stream) == cudaSuccess);

    void* memory = nullptr;
    cudaMallocAsync(&memory, 4, stream);
    cudaStreamSynchronize(stream);
    store_late<<<1, 1, 0, stream>>>(device, 1);
    cudaFree(memory);
    CHECK(cudaStreamQuery(stream) == cudaErrorNotReady);
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
}

TEST_CASE_FIXTURE(Arrays, "a callback runs in its stream's order") {
    const auto twice = [](cudaStream_t, cudaError_t status, void* value) {
        *static_cast<int*>(value) *= status == cudaSuccess ? 2 : 0;
    };
    store_late<<<1, 1>>>(pinned, 4);
    CHECK(cudaStreamAddCallback(nullptr, twice, pinned, 0) == cudaSuccess);
    CHECK(cudaStreamAddCallback(nullptr, twice, pinned, 1) == cudaErrorInvalidValue);
    cudaDeviceSynchronize();
    CHECK(*pinned == 8);
}

TEST_CASE("events count the host's time between them") {
    cudaEvent_t start = nullptr, stop = nullptr;
    CHECK(cudaEventCreateWithFlags(&start, cudaEventInterprocess) == cudaErrorInvalidValue);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    cudaEventSynchronize(start);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    CHECK(milliseconds > 49);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
}
