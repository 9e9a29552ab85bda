// Races the code of Parts 1 and 2 against NVIDIA's libraries, the CPU and the hardware's limits.
#include <unistd.h>

#include <cstring>

#include "common/memory.cuh"
#include "common/problems.cuh"
#include "tools/bench/contenders.cuh"
#include "tools/bench/sizes.h"
#include "tools/bench/stopwatch.cuh"

namespace {

std::vector<Result> measure(const Request& request, const Workspace& space,
                            const Stopwatch& stopwatch, const std::vector<size_t>& sizes) {
    std::vector<Result> results;
    const bool terminal = isatty(STDERR_FILENO) != 0;
    for (size_t i = 0; i < sizes.size(); i++) {
        const size_t n = sizes[i];
        std::fprintf(stderr, "Measuring size %zu of %zu: n = %zu%c", i + 1, sizes.size(), n,
                     terminal ? '\r' : '\n');
        const auto kernel_timer = [&](const Work& work) { return stopwatch.time(work, n); };
        const auto trip_timer = [&](const Work& work) {
            if (n <= 1 << 24) work();  // Undoes what the last rival did to caches and threads.
            return host_time(work);
        };
        if (request.wants("kernel"))
            race({.scope = "kernel", .name = "", .n = n, .flushed = !stopwatch.is_warm(n)},
                 kernel_contenders(space, n), kernel_timer, results);
        if (request.wants("round-trip"))
            race({.scope = "round-trip", .name = "", .n = n}, trip_contenders(space, n), trip_timer,
                 results);
    }
    return results;
}

void measure_part_two(const Request& request, const Stopwatch& stopwatch, size_t largest,
                      std::vector<Result>& results) {
    // The stopwatch reckons with three arrays of the length that it is given.
    const auto run = [&](const char* scope, size_t n, size_t floats,
                         const std::vector<Contender>& contenders) {
        std::fprintf(stderr, "Measuring the %s at n = %zu\n", scope, n);
        race(
            {.scope = scope, .name = "", .n = n, .flushed = !stopwatch.is_warm(floats / 3)},
            contenders, [&](const Work& work) { return stopwatch.time(work, floats / 3); },
            results);
    };
    for (const size_t n : sizes_up_to(largest, sum_sizes)) {
        if (!request.wants("sum")) break;
        SumJob job(n, Values::whole_numbers);
        run("sum", n, n,
            contenders_for(job, &Lesson::sum, [&](auto sum) { sum(job.x.gpu, job.total.gpu, n); }));
    }
    for (const size_t n : sizes_up_to(std::min(side_of(largest), 8192), sides)) {
        if (!request.wants("transpose")) break;
        TransposeJob job(n, n);
        run("transpose", n, 2 * n * n, contenders_for(job, &Lesson::transpose, [&](auto transpose) {
                transpose(job.in.gpu, job.out.gpu, n, n);
            }));
    }
    for (const size_t n : sizes_up_to(std::min(side_of(largest), 4096), sides)) {
        if (!request.wants("product")) break;
        ProductJob job(n, n, n);
        run("product", n, 3 * n * n, contenders_for(job, &Lesson::product, [&](auto product) {
                product({job.a.gpu, job.b.gpu, job.c.gpu}, int(n));
            }));
    }
}

}  // namespace

int main(int argc, char** argv) {
    const Request request(argc, argv);
    std::sort(lessons().begin(), lessons().end(),
              [](const Lesson& x, const Lesson& y) { return std::strcmp(x.name, y.name) < 0; });
    if (!have_cub_transform()) std::puts("CUB is left out: DeviceTransform needs CUDA 12.8.");
    const Stopwatch stopwatch;
    std::vector<Result> results;
    size_t largest = shrink_to_fit(request.largest, free_device_bytes(), free_host_bytes());
    if (request.wants("kernel") || request.wants("round-trip")) {
        const Workspace space(largest);
        largest = space.capacity();
        results = measure(request, space, stopwatch, sizes_up_to(largest));
    }
    if (largest < request.largest)
        std::printf("The largest size is cut to %zu, to fit in memory.\n", largest);
    measure_part_two(request, stopwatch, largest, results);
    request.answer({"kernel", "round-trip", "sum", "transpose", "product"}, results);
}
