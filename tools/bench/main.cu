// Races the lessons' own code against NVIDIA's libraries, the CPU and the hardware's limits.
// Usage: bench [--csv FILE] [--n LARGEST]
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <string_view>

#include "common/memory.cuh"
#include "common/options.h"
#include "common/problems.cuh"
#include "common/samples.cuh"
#include "tools/bench/contenders.cuh"
#include "tools/bench/machine.cuh"
#include "tools/bench/sizes.h"
#include "tools/bench/stopwatch.cuh"

namespace {

[[noreturn]] void fail(const std::string& reason) {
    std::fprintf(stderr, "\nbench: %s\n", reason.c_str());
    std::exit(1);
}

// Verifies each contender, which also warms it up. Then they take turns, so that a change in the
// machine's clocks or load falls on all alike.
void race(const Result& common, const std::vector<Contender>& contenders,
          const std::function<double(const Work&)>& timer, std::vector<Result>& results) {
    for (const Contender& contender : contenders) {
        if (contender.runs_right()) continue;
        fail(contender.name + " gives a wrong result at n = " + std::to_string(common.n));
    }
    std::vector<Samples> samples(contenders.size());
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    for (int round = 0; round < 101; round++) {
        if (round >= 3 && std::chrono::steady_clock::now() > deadline) break;
        for (size_t i = 0; i < contenders.size(); i++) samples[i].add(timer(contenders[i].run));
    }
    for (size_t i = 0; i < contenders.size(); i++) {
        const Samples& times = samples[i];
        results.push_back({common.scope, contenders[i].name, common.n, times.median(), times.low(),
                           times.high(), times.size(), common.flushed});
    }
}

std::vector<Result> measure(const Workspace& space, const Stopwatch& stopwatch,
                            const std::vector<size_t>& sizes) {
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
        race({.scope = "kernel", .name = "", .n = n, .flushed = !stopwatch.is_warm(n)},
             kernel_contenders(space, n), kernel_timer, results);
        race({.scope = "round-trip", .name = "", .n = n}, trip_contenders(space, n), trip_timer,
             results);
    }
    return results;
}

void measure_part_two(const Stopwatch& stopwatch, size_t largest, std::vector<Result>& results) {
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
        SumJob job(n, Values::whole_numbers);
        run("sum", n, n,
            contenders_for(job, &Lesson::sum, [&](auto sum) { sum(job.x.gpu, job.total.gpu, n); }));
    }
    for (const size_t n : sizes_up_to(std::min(side_of(largest), 8192), sides)) {
        TransposeJob job(n, n);
        run("transpose", n, 2 * n * n, contenders_for(job, &Lesson::transpose, [&](auto transpose) {
                transpose(job.in.gpu, job.out.gpu, n, n);
            }));
    }
    for (const size_t n : sizes_up_to(std::min(side_of(largest), 4096), sides)) {
        ProductJob job(n, n, n);
        run("product", n, 3 * n * n, contenders_for(job, &Lesson::product, [&](auto product) {
                product({job.a.gpu, job.b.gpu, job.c.gpu}, int(n));
            }));
    }
}

// Mode "a" tries the file without harming what an earlier run left in it.
void save(const char* path, const char* mode, const std::function<void(std::FILE*)>& write) {
    std::FILE* file = std::fopen(path, mode);
    if (file) write(file);
    if (!file || std::ferror(file) || std::fclose(file) != 0) {
        fail(std::string("cannot write ") + path + ": " + std::strerror(errno));
    }
}

}  // namespace

int main(int argc, char** argv) {
    const char* csv = argc > 2 && std::string_view(argv[1]) == "--csv" ? argv[2] : nullptr;
    const int used = csv ? 2 : 0;
    const size_t wanted =
        std::min(size_option(argc - used, argv + used, largest_size), largest_size);
    int devices = 0;
    const cudaError_t status = cudaGetDeviceCount(&devices);
    if (status != cudaSuccess) fail(std::string("no usable GPU: ") + cudaGetErrorString(status));
    if (csv) save(csv, "a", [](std::FILE*) {});

    std::sort(lessons().begin(), lessons().end(),
              [](const Lesson& x, const Lesson& y) { return std::strcmp(x.name, y.name) < 0; });
    const Machine machine = describe_machine();
    std::printf("%s (peak %.0f GB/s), CUDA %s; %s, %d threads\n", machine.gpu.c_str(),
                machine.peak_gb_s, machine.cuda.c_str(), machine.cpu.c_str(), machine.cpu_threads);
    if (!have_cub_transform()) std::puts("CUB is left out: DeviceTransform needs CUDA 12.8.");
    const Stopwatch stopwatch;
    std::vector<Result> results;
    size_t largest = 0;
    {
        const Workspace space(shrink_to_fit(wanted, free_device_bytes(), free_host_bytes()));
        largest = space.capacity();
        if (largest < wanted)
            std::printf("The largest size is cut to %zu, to fit in memory.\n", largest);
        std::fflush(stdout);
        results = measure(space, stopwatch, sizes_up_to(largest));
    }
    measure_part_two(stopwatch, largest, results);
    for (const char* scope : {"kernel", "round-trip", "sum", "transpose", "product"}) {
        std::vector<size_t> sizes;
        for (const Result& one : results) {
            if (one.scope == scope && (sizes.empty() || sizes.back() != one.n))
                sizes.push_back(one.n);
        }
        if (!sizes.empty()) print_table(stdout, scope, machine, sizes, results);
    }
    std::puts("\nEvery result was verified.");
    if (csv) save(csv, "w", [&](std::FILE* file) { write_csv(file, machine, results); });
    return 0;
}
