#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cub/device/device_reduce.cuh>

#include "common/check.cuh"
#include "tools/bench/lesson.h"

#ifdef CCCL_ENABLE_ASSERTIONS
#error "The libraries' assertions would slow them, and make the race unfair."
#endif

#if CUDART_VERSION >= 13000
using Plus = cuda::std::plus<float>;
using Count = size_t;
#else
using Plus = thrust::plus<float>;
using Count = int;  // CUDA 12.8's DeviceTransform takes 32 bits, and our sizes fit in them.
#endif

#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>

bool have_cub_transform() { return true; }

void add_with_cub(const Arrays& gpu, size_t n) {
    const auto inputs = cuda::std::make_tuple(gpu.a, gpu.b);
    CUDA_CHECK(cub::DeviceTransform::Transform(inputs, gpu.c, static_cast<Count>(n), Plus{}));
}
#else
bool have_cub_transform() { return false; }

void add_with_cub(const Arrays&, size_t) { CUDA_CHECK(cudaErrorNotSupported); }
#endif

// Thrust's usual policy waits for the kernel, which would put the wait between the two events.
void add_with_thrust(const Arrays& gpu, size_t n) {
    thrust::transform(thrust::cuda::par_nosync, gpu.a, gpu.a + n, gpu.b, gpu.c, Plus{});
}

static void sum_with_cub(const float* x, float* total, size_t n) {
    size_t bytes = size_t{1} << 20;
    static void* scratch = nullptr;  // Allocated once, in the run that is not timed.
    if (scratch == nullptr) CUDA_CHECK(cudaMalloc(&scratch, bytes));
    CUDA_CHECK(cub::DeviceReduce::Sum(scratch, bytes, x, total, static_cast<int>(n)));
}

#ifdef HAVE_CUBLAS
#include <cublas_v2.h>

// By default it multiplies floats as floats, with no tensor cores. A call that fails leaves a wrong
// result, which ends the run.
static cublasHandle_t cublas() {
    static cublasHandle_t handle = nullptr;
    if (handle == nullptr) cublasCreate(&handle);
    return handle;
}

// cuBLAS stores columns one after another, so it sees each of our matrices transposed.
static Lesson with_cublas() {
    static const float one = 1, zero = 0;
    Lesson library{.name = "cublas"};
    library.transpose = [](const float* in, float* out, size_t rows, size_t columns) {
        const int m = int(rows), n = int(columns);
        cublasSgeam(cublas(), CUBLAS_OP_T, CUBLAS_OP_N, m, n, &one, in, n, &zero, out, m, out, m);
    };
    library.product = [](const Arrays& x, int n) {
        cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, x.b, n, x.a, n, &zero, x.c,
                    n);
    };
    return library;
}
#else
static Lesson with_cublas() { return {}; }
#endif

std::vector<Lesson> part_two_libraries() {
    return {{.name = "cub", .sum = sum_with_cub}, with_cublas()};
}
