// Describes the hardware that the figures belong to.
#pragma once

#include <fstream>
#include <string>

#include "common/check.cuh"
#include "tools/bench/results.h"

inline std::string cpu_name() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos) {
            return line.substr(colon + 2);
        }
    }
    return "CPU";
}

inline Machine describe_machine() {
    cudaDeviceProp device{};
    CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
    int kilohertz = 0;
    CUDA_CHECK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0));
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    const std::string cuda =
        std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION % 1000 / 10);
    return {device.name, cpu_name(), threads, cuda, 2e-6 * kilohertz * device.memoryBusWidth / 8};
}
