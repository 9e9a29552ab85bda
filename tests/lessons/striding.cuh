// Checks for the kernels that loop: lesson 03's and every later one.
#pragma once

#include "common/memory.cuh"
#include "tests/lessons/checks.cuh"

// The form of both a lesson's kernel and its launch_add.
using Add = void (*)(const float* a, const float* b, float* c, size_t n);

inline void check_any_shape(Add kernel) {
    const int shapes[][2] = {{1, 1}, {1, 1024}, {3, 33}, {7, 256}, {2000, 2}};
    for (const int* shape : shapes) {
        CAPTURE(shape[0]);
        CAPTURE(shape[1]);
        const auto launch = [&](const float* a, const float* b, float* c, size_t n) {
            kernel<<<shape[0], shape[1]>>>(a, b, c, n);
            CUDA_CHECK(cudaGetLastError());
        };
        check_add(Place::device, launch, 1025);
    }
}

// Differs between elements that lie 2^31 or 2^32 apart.
__device__ inline float pattern(size_t i, size_t period) { return float(i % period) / 7; }

// With `wrong` null it fills the arrays; otherwise it flags any wrong sum.
__global__ void visit_huge(float* a, float* b, float* c, size_t n, unsigned* wrong) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i >= n) return;
    if (wrong == nullptr) {
        a[i] = pattern(i, 1'000'003);
        b[i] = pattern(i, 8191);
        c[i] = NAN;
    } else if (c[i] != a[i] + b[i]) {
        atomicMax(wrong, 1U);
    }
}

// More than 2^31 elements, or than 2^32 if they fit.
inline void check_huge(Add launch) {
    const auto fits = [](size_t n) { return 3.1 * sizeof(float) * n < free_device_bytes(); };
    const size_t n = (size_t{1} << (fits(size_t{1} << 32) ? 32 : 31)) + 1027;
    if (!fits(n)) {
        std::puts("skipped: this needs 25 GiB of device memory");
        std::exit(77);
    }
    float *a = nullptr, *b = nullptr, *c = nullptr;
    unsigned* d_wrong;
    for (float** array : {&a, &b, &c}) CUDA_CHECK(cudaMalloc(array, n * sizeof(float)));
    CUDA_CHECK(cudaMalloc(&d_wrong, sizeof(unsigned)));
    CUDA_CHECK(cudaMemset(d_wrong, 0, sizeof(unsigned)));
    visit_huge<<<n / 1024 + 1, 1024>>>(a, b, c, n, nullptr);
    launch(a, b, c, n);
    visit_huge<<<n / 1024 + 1, 1024>>>(a, b, c, n, d_wrong);
    CUDA_CHECK(cudaGetLastError());
    unsigned wrong = 1;
    CUDA_CHECK(cudaMemcpy(&wrong, d_wrong, sizeof(unsigned), cudaMemcpyDeviceToHost));
    MESSAGE("added ", n, " elements");
    CHECK(wrong == 0);
    for (void* array : std::array<void*, 4>{a, b, c, d_wrong}) CUDA_CHECK(cudaFree(array));
}

// The small sizes come first, so that a mistake shows at once. Meson runs the huge case by name, on
// a GPU only.
#define TEST_STRIDING_KERNEL()                                                      \
    TEST_CASE("the kernel is right for any launch shape") { check_any_shape(add); } \
    TEST_CASE("launch_add adds every element and no more") {                        \
        check_add(Place::device, launch_add);                                       \
    }                                                                               \
    TEST_CASE("huge arrays" * doctest::skip()) { check_huge(launch_add); }
