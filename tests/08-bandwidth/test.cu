#include "common/repeat.cuh"
#include "tests/lessons/timers.cuh"

// The formula is in the lesson's main.cu. Take it whole, tell it that everything takes 8 us, and
// see what it works out.
static double achieved = 0, device_peak = 0;
static double eight_us(Timer timer, const Work& work) { return timer(work) >= 0 ? 8 : 0; }
#define repeat(label, timer, work) eight_us(timer, work)
#define print_bandwidth(ours, peak) (achieved = (ours), device_peak = (peak))
#define print_ok(n) return 0
#define main lesson_main
#include "main.cu"
#undef main

TEST_STRIDING_KERNEL()

TEST_CASE("each timer runs the work once and waits, and cold_time first fills the cache") {
    check_kernel_timers(queued_time, cold_time, launch_add);
}

TEST_CASE("the CPU's loop is right on one core and on all") {
    for (const bool all_cores : {false, true}) {
        check_add(Place::pageable, [=](const float* a, const float* b, float* c, size_t n) {
            add_on_cpu(a, b, c, n, all_cores);
        });
    }
}

TEST_CASE("1,000 elements in 8 us are 1.5 GB/s, and the peak is two bits a wire and tick") {
    char name[] = "lesson", size[] = "--n=1000";
    char* words[] = {name, size};
    lesson_main(2, words);
    CHECK(achieved == doctest::Approx(1.5e9));
    int kilohertz = 0;
    cudaDeviceProp device{};
    CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
    CUDA_CHECK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0));
    CHECK(device_peak == doctest::Approx(250.0 * kilohertz * device.memoryBusWidth));
}
