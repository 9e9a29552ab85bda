// What the benchmark knows of a lesson in Part 3. Each build of ml_lesson.cu adds one to the list.
#pragma once

#include "common/attention_job.cuh"
#include "common/gemm_job.cuh"
#include "common/model_job.cuh"
#include "common/softmax_job.cuh"
#include "common/timers.cuh"

// It has one of these functions. Each prepares, off the clock, the work that will be timed.
struct MlLesson {
    const char* name = "";
    Work (*softmax)(SoftmaxJob<__nv_bfloat16>& job, int rows, int columns) = nullptr;
    Work (*gemm)(GemmJob& job, int side) = nullptr;
    Work (*attention)(AttentionJob& job, int heads, int length) = nullptr;
    Work (*decode)(ModelJob& job) = nullptr;
};

inline std::vector<MlLesson>& ml_lessons() {
    static std::vector<MlLesson> list;
    return list;
}
