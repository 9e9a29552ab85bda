// Prints measurements. On the emulator, a GPU's figures are marked as predictions. If it has no
// card to predict for, its times are this CPU's, and nothing worked out from them is printed.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>

#include "common/check.cuh"

inline const std::string& device_name() {
    static const std::string name = [] {
        cudaDeviceProp device{};
        CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
        return std::string(device.name);
    }();
    return name;
}
inline bool on_emulator() { return device_name().starts_with("CPU emulator"); }
inline bool has_gpu_times() { return device_name() != "CPU emulator"; }

// A size at which adding takes far longer than launching, and the arrays outgrow a GPU's cache.
inline size_t large_size() {
    return !on_emulator() ? 50'000'000 : has_gpu_times() ? 5'000'000 : 1'000'000;
}

inline double microseconds(std::chrono::steady_clock::duration elapsed) {
    return std::chrono::duration<double, std::micro>(elapsed).count();
}

// What follows each printed time. The CPU's own work is really measured, even on the emulator.
inline const char* caveat(const std::string& label = "") {
    if (!on_emulator() || label.starts_with("CPU")) return "";
    return has_gpu_times() ? "  (emulated: predicted)" : "  (emulated: not a GPU's time)";
}

inline void print_time(const std::string& label, double us) {
    std::printf("%-32s %10.1f us%s\n", label.c_str(), us, caveat(label));
}

// `ratio` is the baseline's time over ours, so below 1 is a loss.
inline void print_speedup(const std::string& label, double ratio) {
    if (!has_gpu_times()) return;
    std::printf("%-32s %10.2f x %s%s\n", label.c_str(), ratio < 1 ? 1 / ratio : ratio,
                ratio < 1 ? "slower" : "faster", caveat());
}

inline void print_figure(const std::string& label, double value, const char* unit) {
    if (has_gpu_times()) std::printf("%-32s %10.1f %s%s\n", label.c_str(), value, unit, caveat());
}

// Both arguments are in bytes a second.
inline void print_bandwidth(double achieved, double peak) {
    if (!has_gpu_times()) return;
    std::printf("%-32s %10.1f GB/s, %.1f%% of the peak of %.0f%s\n", "bandwidth", achieved / 1e9,
                100 * achieved / peak, peak / 1e9, caveat());
}

inline std::string shape_name(size_t blocks, size_t threads) {
    return std::to_string(blocks) + " blocks of " + std::to_string(threads);
}

// Which of the CPU's two times a GPU's time beats.
inline const char* beaten(double gpu, double one_core, double all_cores) {
    if (gpu < one_core) return gpu < all_cores ? "beats both" : "beats one core";
    return gpu < all_cores ? "beats all cores" : "loses";
}

inline void print_race_heading() {
    std::printf("%10s %5s %10s %10s %10s %16s %10s  (us)%s\n", "elements", "adds", "one core",
                "all cores", "GPU", "", "GPU + trip", caveat());
}

// One row of lesson 13's table.
inline void print_race(size_t n, int adds, double one, double all, double gpu, double with_trip) {
    const auto verdict = [&](double us) { return has_gpu_times() ? beaten(us, one, all) : ""; };
    std::printf("%10zu %5d %10.1f %10.1f %10.1f  %-15s %10.1f  %s\n", n, adds, one, all, gpu,
                verdict(gpu), with_trip, verdict(with_trip));
}
