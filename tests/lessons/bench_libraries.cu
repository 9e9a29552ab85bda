// Stands in for tools/bench/libraries.cu on the emulator, which has neither CUB nor Thrust.
#include "tools/bench/lesson.h"

static __global__ void plain_add(Arrays gpu) {
    gpu.c[blockIdx.x] = gpu.a[blockIdx.x] + gpu.b[blockIdx.x];
}

bool have_cub_transform() { return false; }
void add_with_cub(const Arrays&, size_t) { CUDA_CHECK(cudaErrorNotSupported); }
void add_with_thrust(const Arrays& gpu, size_t n) { plain_add<<<n, 1>>>(gpu); }
std::vector<Lesson> part_two_libraries() { return {}; }
