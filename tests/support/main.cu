// The main() of every doctest program that runs CUDA code.
#define DOCTEST_CONFIG_IMPLEMENT
#include <cuda_runtime.h>
#include <doctest/doctest.h>

#include <cstdio>

int main(int argc, char** argv) {
    constexpr int skipped = 77;  // Meson reports this exit status as a skip.
    int devices = 0;
    const cudaError_t status = cudaGetDeviceCount(&devices);
    if (status != cudaSuccess || devices == 0) {
        std::printf("skipped: no usable GPU (%s)\n", cudaGetErrorString(status));
        return skipped;
    }
    return doctest::Context(argc, argv).run();
}
