// Tests of common/. What ends a program is tested through the lessons, in test_programs.py.
#include <doctest/doctest.h>
#include <unistd.h>

#include <numeric>
#include <thread>

#include "common/arrays.h"
#include "common/job.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"

TEST_CASE("a count may be written in the usual ways") {
    for (const std::string text : {"1000000", "1e6", "1E6", "1e+06", "1,000,000", "1_000_000",
                                   "0.1e7", "1.0e6", "1000e3", "01000000"}) {
        CAPTURE(text);
        CHECK(parse_count(text).value_or(0) == 1'000'000);
    }
    CHECK(parse_count("2.5e3").value_or(0) == 2500);
    CHECK(parse_count("18446744073709551615").value_or(0) == ~size_t{0});
    CHECK(parse_count("9007199254740993").value_or(0) == 9007199254740993U);  // No double holds it.
}

TEST_CASE("anything else is no count") {
    for (const std::string text : {"",
                                   "0",
                                   "0e5",
                                   "-1",
                                   "-1e6",
                                   "1.5",
                                   "1.000",
                                   "1e-3",
                                   "1.25e1",
                                   "many",
                                   "1,5",
                                   "1,00",
                                   ",100",
                                   "1,",
                                   "1__000",
                                   "1e",
                                   "e6",
                                   ".e1",
                                   "1e6.0",
                                   "0x10",
                                   "12abc",
                                   "1 000",
                                   "inf",
                                   "nan",
                                   "+",
                                   "18446744073709551616",
                                   "1e20",
                                   "1e999",
                                   "1e99999999999999999999"}) {
        CAPTURE(text);
        CHECK_FALSE(parse_count(text).has_value());
    }
}

TEST_CASE("--n overrides the default") {
    const auto option = [](std::vector<std::string> words) {
        std::vector<char*> argv;
        argv.reserve(words.size());
        for (std::string& word : words) argv.push_back(word.data());
        return size_option(static_cast<int>(argv.size()), argv.data(), 7);
    };
    CHECK(option({"lesson"}) == 7);
    CHECK(option({"lesson", "--n", "12"}) == 12);
    CHECK(option({"lesson", "--n=1e3"}) == 1000);
}

TEST_CASE("inputs follow their seed and a bell curve") {
    const std::vector<float> values = random_floats(100'000, 1);
    CHECK(random_floats(100, 1) == random_floats(100, 1));
    CHECK(random_floats(100, 1) != random_floats(100, 2));
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / 100'000;
    const auto within_one = std::count_if(values.begin(), values.end(),
                                          [](float value) { return std::abs(value) < 1; });
    CHECK(std::abs(mean) < 0.02);
    CHECK(within_one / 100'000.0 == doctest::Approx(0.683).epsilon(0.01));
}

TEST_CASE("verification is exact, and NaN never passes") {
    using Floats = std::vector<float>;
    const Floats a{1, 2}, b{10, 20};
    CHECK(verify_sum(Floats{11, 22}, a, b));
    CHECK_FALSE(verify_sum(Floats{11, std::nextafter(22.0F, 23.0F)}, a, b));
    CHECK_FALSE(verify_sum(Floats{NAN, 22}, a, b));
    CHECK_FALSE(verify_each(Floats{NAN}, [](size_t) { return NAN; }));
}

TEST_CASE("a memory limit is read from a file, and is endless where there is none") {
    char path[] = "/tmp/limit-XXXXXX";
    close(mkstemp(path));
    std::ofstream(path) << "max\nMemTotal: 9 kB\nMemAvailable: 5 kB\n";
    CHECK(limit_in_file(path, "MemAvailable:") == 5);
    CHECK(limit_in_file(path, "Absent:") == HUGE_VAL);
    CHECK(limit_in_file(path) == HUGE_VAL);
    std::ofstream(path) << "4096\n";
    CHECK(limit_in_file(path) == 4096);
    CHECK(std::remove(path) == 0);
    CHECK(limit_in_file(path) == HUGE_VAL);
    CHECK(std::isfinite(free_host_bytes()));
}

TEST_CASE("samples give their median and quartiles, whatever an outlier does") {
    Samples samples;
    for (const double us : {4, 1000, 2, 3, 1}) samples.add(us);
    CHECK(samples.median() == 3);
    CHECK(samples.low() == 2);
    CHECK(samples.high() == 4);
    samples.add(5);
    CHECK(samples.median() == 3.5);
}

TEST_CASE("sampling stops at 101, or at 3 once the time is up") {
    Samples quick, slow;
    while (!quick.enough()) quick.add(1);
    CHECK(quick.size() <= 101);
    std::this_thread::sleep_for(std::chrono::milliseconds(110));
    while (!slow.enough()) slow.add(1);
    CHECK(slow.size() == 3);
}

TEST_CASE("repeat drops the warm-up, and returns the median of the other samples") {
    static int calls = 0;
    const Timer counting = [](const Work&) { return static_cast<double>(calls++); };
    const double median = repeat("samples 1, 2, 3...", counting, [] {});
    CHECK(calls >= 4);
    CHECK(median == calls / 2.0);
}

TEST_CASE("a job wipes each result that it has verified, and after a trip the GPU's inputs") {
    Job job(3);
    const auto on_gpu = [](const float* array) {
        float value = 0;
        CUDA_CHECK(cudaMemcpy(&value, array + 2, sizeof value, cudaMemcpyDeviceToHost));
        return value;
    };
    const auto add_twice = [&] {
        for (int i = 0; i < 3; i++) job.host.c[i] = job.host.a[i] + job.host.b[i] + job.host.b[i];
        CUDA_CHECK(cudaMemcpy(job.gpu.c, job.host.c, 3 * sizeof(float), cudaMemcpyHostToDevice));
    };
    CHECK(std::isnan(on_gpu(job.gpu.a)));
    job.upload();
    add_twice();
    job.verify(job.gpu.c, 2);
    CHECK(std::isnan(on_gpu(job.gpu.c)));
    CHECK(on_gpu(job.gpu.b) == job.host.b[2]);
    add_twice();
    job.verify(job.host.c, 2);
    CHECK(std::isnan(job.host.c[2]));
    for (const float* array : {job.gpu.a, job.gpu.b, job.gpu.c}) CHECK(std::isnan(on_gpu(array)));
}

TEST_CASE("the timers run the work once, and count in microseconds") {
    int runs = 0;
    CHECK(event_time([&] { runs++; }) >= 0);
    CHECK(runs == 1);
    CHECK(host_time([] { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }) >= 2000);
    CHECK(microseconds(std::chrono::milliseconds(3)) == 3000);
}

TEST_CASE("a verdict names the CPU times that are beaten") {
    CHECK(std::string(beaten(1, 3, 2)) == "beats both");
    CHECK(std::string(beaten(2, 3, 1)) == "beats one core");
    CHECK(std::string(beaten(2, 1, 3)) == "beats all cores");
    CHECK(std::string(beaten(3, 3, 2)) == "loses");
}
