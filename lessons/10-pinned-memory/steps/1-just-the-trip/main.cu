// Works out c = a + b on the GPU, and checks the result.
#include "add.cuh"
#include "common/job.cuh"
#include "common/memory.cuh"
#include "common/options.h"
#include "common/repeat.cuh"

int main(int argc, char** argv) {
    const size_t n = size_option(argc, argv, large_size());
    require_memory(n);

    Job job(n);

    const Work all_cores = [&] { add_on_cpu(job.host.a, job.host.b, job.host.c, n, true); };
    const double cpu_us = repeat("CPU, all cores", host_time, all_cores);
    job.verify(job.host.c);

    const Work trip = [&] { round_trip(job.host, job.gpu, n); };
    const double trip_us = repeat("round trip", host_time, trip);
    job.verify(job.host.c);
    print_speedup("round trip against CPU", cpu_us / trip_us);

    print_ok(n);
}
