#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include "common/check.cuh"
#include "tools/bench/libraries.h"

#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>

bool have_cub_transform() { return true; }

void add_with_cub(const Triple& gpu, size_t n) {
    const auto inputs = cuda::std::tuple<const float*, const float*>{gpu.a, gpu.b};
    // The first release takes only a 32-bit count, and the benchmark's sizes fit in one.
    CUDA_CHECK(cub::DeviceTransform::Transform(inputs, gpu.c, static_cast<int>(n),
                                               cuda::std::plus<float>{}));
}
#else
bool have_cub_transform() { return false; }

void add_with_cub(const Triple&, size_t) { CUDA_CHECK(cudaErrorNotSupported); }
#endif

#if CUDART_VERSION >= 13000
using Plus = cuda::std::plus<float>;
#else
using Plus = thrust::plus<float>;
#endif

// Thrust's usual policy waits for the kernel, which would put the wait between the two events.
void add_with_thrust(const Triple& gpu, size_t n) {
    thrust::transform(thrust::cuda::par_nosync, gpu.a, gpu.a + n, gpu.b, gpu.c, Plus{});
}
