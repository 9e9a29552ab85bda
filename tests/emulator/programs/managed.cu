// Correct uses of managed memory.
#include <sstream>

#include "cases.h"

__managed__ int counter = 5;
__device__ __managed__ int table[4];
__global__ void count() { table[threadIdx.x] = atomicAdd(&counter, 1) * 0 + 1; }
CASE(managed_variables) {
    counter += 1;
    count<<<1, 4>>>();
    plus_one<<<1, 4>>>(table, 4);
    cudaDeviceSynchronize();
    return counter == 10 && table[3] == 2;
}

CASE(filled_by_a_library) {
    int* v;
    cudaMallocManaged(&v, 8);
    std::istringstream("0 7") >> v[0] >> v[1];
    cudaMemPrefetchAsync(v, 8, 0);
    plus_one<<<1, 2>>>(v, 2);
    cudaDeviceSynchronize();
    return v[0] + v[1] == 9 && cudaFree(v) == cudaSuccess;
}

CASE(host_works_on_another_array) {
    int *busy, *idle;
    cudaMallocManaged(&busy, 4), cudaMallocManaged(&idle, 4);
    *busy = 0;
    plus_one<<<1, 1>>>(busy, 1);
    *idle = 1;
    cudaDeviceSynchronize();
    const bool good = *busy == *idle;
    cudaFree(busy), cudaFree(idle);
    return good;
}

struct Counter { int value; };
__global__ void bump(Counter& counter) { counter.value += 1; }
CASE(passed_by_reference) {
    Counter* counter;
    cudaMallocManaged(&counter, sizeof *counter);
    counter->value = 1;
    bump<<<1, 1>>>(*counter);
    cudaDeviceSynchronize();
    return counter->value == 2 && cudaFree(counter) == cudaSuccess;
}

// The host's pages are protected while the emulator watches them, which no system call may notice.
CASE(saved_and_loaded) {
    int* v;
    const int n = 1 << 16;
    cudaMallocManaged(&v, 2 * n * sizeof(int));
    cudaMemset(v, 0, n * sizeof(int));
    plus_one<<<n / 256, 256>>>(v, n);
    cudaDeviceSynchronize();
    FILE* file = tmpfile();
    const size_t saved = fwrite(v, sizeof(int), n, file);
    rewind(file);
    plus_one<<<n / 256, 256>>>(v, n);
    const size_t loaded = fread(v + n, sizeof(int), n, file);
    cudaDeviceSynchronize();
    return saved == n && loaded == n && v[n - 1] == 2 && v[2 * n - 1] == 1 && cudaFree(v) == cudaSuccess;
}

CASE(shared_among_host_threads) {
    int *v, sum = 0;
    cudaMallocManaged(&v, 4000);
#pragma omp parallel for schedule(dynamic, 7) num_threads(3)
    for (int i = 0; i < 1000; ++i) v[i] = i;
    plus_one<<<4, 256>>>(v, 1000);
    cudaDeviceSynchronize();
#pragma omp parallel for reduction(+ : sum) num_threads(3)
    for (int i = 0; i < 1000; ++i) sum += v[i];
    return sum == 500500 && cudaFree(v) == cudaSuccess;
}
