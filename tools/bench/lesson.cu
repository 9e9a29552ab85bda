// Compiled once for each lesson, so that the benchmark runs that lesson's own add.cuh.
// meson.build sets the macros.

// The lesson goes inside a namespace, so whatever it may include has to be here already.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "common/check.cuh"
#include "tools/bench/lesson.h"

#ifndef LESSON_NAME  // For editors and linters.
#define LESSON_NAME "12-staging"
#define LESSON_HEADER "lessons/12-staging/add.cuh"
#define LESSON_NAMESPACE lesson_12
#define STAGED_TRIP
#endif

namespace LESSON_NAMESPACE {

#include LESSON_HEADER

// The lesson's own struct of three arrays.
#define ARRAYS(triple) \
    Arrays { (triple).a, (triple).b, (triple).c }

Lesson describe() {
    Lesson lesson;
    lesson.name = LESSON_NAME;
    lesson.launch = [](const Triple& x, size_t n) { launch_add(x.a, x.b, x.c, n); };
#if defined(ONE_BLOCK)
    lesson.largest_n = 1024;
#elif defined(CPU_LOOP)
    lesson.on_cpu = [](const Triple& x, size_t n, bool all) { add_on_cpu(x.a, x.b, x.c, n, all); };
#elif defined(PAGEABLE_TRIP)
    lesson.trip = [](const Buffers& x, size_t n) {
        round_trip(ARRAYS(x.pageable), ARRAYS(x.gpu), n);
    };
#elif defined(PINNED_TRIP)
    lesson.trip_is_pinned = true;
    lesson.trip = [](const Buffers& x, size_t n) {
        round_trip(ARRAYS(x.pinned), ARRAYS(x.gpu), n);
    };
#elif defined(STREAMED_TRIP)
    lesson.trip_is_pinned = true;
    lesson.trip = [](const Buffers& x, size_t n) {
        streamed_trip(ARRAYS(x.pinned), ARRAYS(x.gpu), n, x.streams);
    };
#elif defined(STAGED_TRIP)
    static_assert(staging_bytes <= staging_limit, "staging may pin at most 128 MiB");
    lesson.trip = [](const Buffers& x, size_t n) {
        staged_trip(ARRAYS(x.pageable), ARRAYS(x.gpu), n, x.staging);
    };
#endif
    return lesson;
}

extern const bool listed;
const bool listed = (lessons().push_back(describe()), true);

}  // namespace LESSON_NAMESPACE
