// Prints measurements. The emulator's times say nothing about a GPU, so there every time is
// marked, and nothing that is worked out from times is printed.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>

#include "common/check.cuh"

inline bool on_emulator() {
    static const bool emulated = [] {
        cudaDeviceProp device{};
        CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
        return std::string(device.name) == "CPU emulator";
    }();
    return emulated;
}

inline double microseconds(std::chrono::steady_clock::duration elapsed) {
    return std::chrono::duration<double, std::micro>(elapsed).count();
}

// What follows each printed time.
inline const char* caveat() { return on_emulator() ? "  (emulated: not a GPU's time)" : ""; }

inline void print_time(const std::string& label, double us) {
    std::printf("%-32s %10.1f us%s\n", label.c_str(), us, caveat());
}

// `ratio` is the rival's time over ours, so below 1 is a loss.
inline void print_speedup(const std::string& label, double ratio) {
    if (on_emulator()) return;
    std::printf("%-32s %10.2f x %s\n", label.c_str(), ratio < 1 ? 1 / ratio : ratio,
                ratio < 1 ? "slower" : "faster");
}

inline void print_figure(const std::string& label, double value, const char* unit) {
    if (!on_emulator()) std::printf("%-32s %10.1f %s\n", label.c_str(), value, unit);
}
