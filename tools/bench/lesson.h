// What the benchmark knows of a lesson. Each lesson's build of lesson.cu adds one to the list.
#pragma once

#include <vector>

#include "common/job.cuh"

// All that any way of adding needs, allocated beforehand.
struct Buffers {
    Arrays pageable;
    Arrays pinned;
    Arrays gpu;
    float* staging = nullptr;
    cudaStream_t streams[2] = {};
};

constexpr size_t staging_limit = size_t{128} << 20;

struct Lesson {
    const char* name = "";
    size_t largest_n = ~size_t{0};
    void (*launch)(const Arrays& arrays, size_t n) = nullptr;
    // Only in a lesson that brings a new way from host memory to host memory.
    void (*trip)(const Buffers& buffers, size_t n) = nullptr;
    bool trip_is_pinned = false;
    // Only in the lesson that supplies the CPU's loop.
    void (*on_cpu)(const Arrays& arrays, size_t n, bool all_cores) = nullptr;
    // A lesson of Part 2 has one of these in place of `launch`.
    void (*sum)(const float* x, float* total, size_t n) = nullptr;
    void (*transpose)(const float* in, float* out, size_t rows, size_t columns) = nullptr;
    void (*product)(const Arrays& matrices, int side) = nullptr;
};

inline std::vector<Lesson>& lessons() {
    static std::vector<Lesson> list;
    return list;
}

// NVIDIA's own ways to add two arrays, in libraries.cu. CUB has one from CUDA 12.8 on.
bool have_cub_transform();
void add_with_cub(const Arrays& gpu, size_t n);
void add_with_thrust(const Arrays& gpu, size_t n);
// CUB's sum, and cuBLAS's transpose and product where the toolkit has that library.
std::vector<Lesson> part_two_libraries();
