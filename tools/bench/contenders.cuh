// Everything in Parts 1 and 2 that is timed, each with its own proof of a right result.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/timers.cuh"
#include "tools/bench/lesson.h"
#include "tools/bench/race.cuh"
#include "tools/bench/workspace.cuh"

inline void wait_for_gpu() { CUDA_CHECK(cudaDeviceSynchronize()); }

// Device memory to device memory. `run` only launches.
inline std::vector<Contender> kernel_contenders(const Workspace& space, size_t n) {
    std::vector<Contender> list;
    const auto enter = [&](const char* name, void (*launch)(const Arrays&, size_t)) {
        const Work run = [&space, launch, n] { launch(space.gpu, n); };
        const auto runs_right = [&space, run, n] {
            space.poison(n);
            space.upload(space.pinned, n);
            wait_for_gpu();
            run();
            return space.gpu_holds_sum(n);
        };
        list.push_back({name, run, runs_right});
    };
    for (const Lesson& lesson : lessons()) {
        if (lesson.launch && n <= lesson.largest_n) enter(lesson.name, lesson.launch);
    }
    if (have_cub_transform()) enter("cub", add_with_cub);
    enter("thrust", add_with_thrust);
    return list;
}

// A trip with the sum left out. Its proof supplies the sum before or after, off the clock.
inline Contender copies(const char* name, const Workspace& space, const Arrays& host, size_t n,
                        bool up, bool down) {
    const Work run = [&space, &host, n, up, down] {
        if (up) space.upload(host, n);
        if (down) space.download(host, n);
        wait_for_gpu();
    };
    const auto runs_right = [&space, &host, n, up, down, run] {
        space.poison(n);
        space.upload(host, n);
        add_with_thrust(space.gpu, n);
        for (float* input : {space.gpu.a, space.gpu.b}) Workspace::poison_on_gpu(input, n);
        run();
        if (down && !space.holds_sum(host, n)) return false;
        add_with_thrust(space.gpu, n);
        return !up || space.gpu_holds_sum(n);
    };
    return {name, run, runs_right};
}

// Host memory to host memory. `run` returns when the result is there.
inline std::vector<Contender> trip_contenders(const Workspace& space, size_t n) {
    std::vector<Contender> list;
    const auto enter = [&](const char* name, const Arrays& host, const Work& run) {
        const auto runs_right = [&space, &host, run, n] {
            space.poison(n);
            run();
            return space.holds_sum(host, n);
        };
        list.push_back({name, run, runs_right});
    };
    for (const Lesson& lesson : lessons()) {
        if (!lesson.trip) continue;
        enter(lesson.name, lesson.trip_is_pinned ? space.pinned : space.pageable,
              [&space, &lesson, n] { lesson.trip(space, n); });
    }
    for (const Lesson& lesson : lessons()) {
        if (!lesson.trip_is_pinned) continue;
        enter("zero-copy", space.pinned, [&space, &lesson, n] {
            lesson.launch(space.pinned, n);
            wait_for_gpu();
        });
        break;
    }
    list.push_back(copies("copies-only", space, space.pinned, n, true, true));
    list.push_back(copies("uploads-only", space, space.pinned, n, true, false));
    list.push_back(copies("download-only", space, space.pinned, n, false, true));
    list.push_back(copies("pageable-uploads", space, space.pageable, n, true, false));
    list.push_back(copies("pageable-download", space, space.pageable, n, false, true));
    for (const Lesson& lesson : lessons()) {
        if (!lesson.on_cpu) continue;
        for (const bool all : {false, true}) {
            enter(all ? "cpu-all" : "cpu-one", space.pageable,
                  [&space, &lesson, n, all] { lesson.on_cpu(space.pageable, n, all); });
        }
    }
    return list;
}

// Part 2. `run(way)` starts the job's work with one lesson's or library's function.
std::vector<Contender> contenders_for(auto& job, auto Lesson::* role, const auto& run) {
    std::vector<Contender> list;
    for (const std::vector<Lesson>& all : {lessons(), part_two_libraries()}) {
        for (const Lesson& lesson : all) {
            if (lesson.*role == nullptr) continue;
            const Work work = [run, way = lesson.*role] { run(way); };
            list.push_back({lesson.name, work, [&job, work] { return work(), job.is_right(); }});
        }
    }
    return list;
}
