#include <thrust/execution_policy.h>
#include <thrust/transform.h>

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
