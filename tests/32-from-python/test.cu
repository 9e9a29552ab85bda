#include "main.cu"
#include "tests/lessons/softmax_checks.cuh"

TEST_CASE("softmax_rows is right in a stream of the caller's") {
    cudaStream_t stream = nullptr;
    CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check_softmax([&](const Element* in, Element* out, int rows, int columns) {
        CUDA_CHECK(cudaDeviceSynchronize());
        CHECK(softmax_rows(in, out, rows, columns, stream) == cudaSuccess);
        CUDA_CHECK(cudaStreamSynchronize(stream));
    });
    CUDA_CHECK(cudaStreamDestroy(stream));
}

TEST_CASE("an empty matrix is no error") {
    CHECK(softmax_rows(nullptr, nullptr, 0, 5, nullptr) == cudaSuccess);
    CHECK(softmax_rows(nullptr, nullptr, 5, 0, nullptr) == cudaSuccess);
}
