// Refuses a size that cannot fit, before any time goes into filling arrays.
#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include "common/check.cuh"

// The number after the word `key` in a file, or its first word if there is no key. A missing file
// or number means "no limit".
inline double limit_in_file(const std::string& path, const std::string& key = "") {
    std::ifstream file(path);
    for (std::string word; !key.empty() && word != key && file >> word;) {
    }
    double limit = 0;
    return file >> limit ? limit : HUGE_VAL;
}

// The bytes of ordinary memory on offer: what Linux has left, within a container's and a shell's
// limits.
inline double free_host_bytes() {
    rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &address_space);
    return std::min({1024 * limit_in_file("/proc/meminfo", "MemAvailable:"),
                     limit_in_file("/sys/fs/cgroup/memory.max"),
                     limit_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
                     static_cast<double>(address_space.rlim_cur)});
}

inline double free_device_bytes() {
    size_t available = 0;
    size_t total = 0;
    CUDA_CHECK(cudaMemGetInfo(&available, &total));
    return static_cast<double>(available);
}

// Ends the program unless that many arrays of n floats fit on the host, and on the device.
inline void require_memory(size_t n, int host_arrays = 3, int device_arrays = 3) {
    const auto require = [n](const char* place, int arrays, double available) {
        constexpr double mib = 1 << 20;
        const double needed = static_cast<double>(n) * sizeof(float) * arrays;  // Cannot overflow.
        if (needed <= available) return;
        std::fprintf(stderr, "error: --n %zu needs %.0f MiB of %s memory, but %.0f MiB is free\n",
                     n, std::ceil(needed / mib), place, std::floor(available / mib));
        std::exit(1);
    };
    require("device", device_arrays, free_device_bytes());
    require("host", host_arrays, free_host_bytes());
}
