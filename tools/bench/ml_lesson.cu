// As lesson.cu, for each lesson of Part 3.

// The lesson goes inside a namespace, so whatever it may include has to be here already.
#include <cuda_pipeline.h>
#include <mma.h>

#include <cfloat>
#include <memory>

#include "common/driver.cuh"
#include "tools/bench/ml_lesson.h"

#ifndef LESSON_NAME  // For editors and linters.
#define LESSON_NAME "example"
#define LESSON_NAMESPACE example
#endif

namespace LESSON_NAMESPACE {

#ifdef LESSON_HEADER
#include LESSON_HEADER
#endif

MlLesson describe() {
    MlLesson lesson{.name = LESSON_NAME};
#if defined(LESSON_SOFTMAX_WITH_SCRATCH)
    lesson.softmax = [](auto& job, int rows, int columns) -> Work {
        const auto scratch = std::make_shared<Mirror>(std::vector<float>(size_t{2} * rows));
        return [=, &job] { launch_softmax(job.in.gpu, job.out.gpu, rows, columns, scratch->gpu); };
    };
#elif defined(LESSON_SOFTMAX)
    lesson.softmax = [](auto& job, int rows, int columns) -> Work {
        return [=, &job] { launch_softmax(job.in.gpu, job.out.gpu, rows, columns); };
    };
#elif defined(LESSON_GEMM_BF16)
    lesson.gemm = [](GemmJob& job, int n) -> Work {
        return [=, &job] { launch_gemm({job.a.gpu, n, n}, {job.b.gpu, n, n}, {job.c.gpu, n, n}); };
    };
#elif defined(LESSON_ATTENTION)
    lesson.attention = [](AttentionJob& job, int heads, int length) -> Work {
        return [=, &job] {
            launch_attention(job.q.gpu, job.k.gpu, job.v.gpu, job.out.gpu, heads, length);
        };
    };
#elif defined(LESSON_DECODE)
    lesson.decode = [](ModelJob& job) -> Work { return [&job] { generate(job.model); }; };
#elif defined(LESSON_DECODE_GRAPH)
    lesson.decode = [](ModelJob& job) -> Work {
        const std::shared_ptr<CUgraphExec_st> graph(capture_forward(job.model),
                                                    cudaGraphExecDestroy);
        return [=, &job] { generate(job.model, graph.get()); };
    };
#endif
    return lesson;
}

extern const bool listed;
const bool listed = (ml_lessons().push_back(describe()), true);

}  // namespace LESSON_NAMESPACE
