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
