// The habits of books and courses, in one program. An argument sets the size.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <time.h>

#define HANDLE_ERROR(call) (handle((call), __FILE__, __LINE__))
static void handle(cudaError error, const char* file, int line) {
    if (error != cudaSuccess) {
        printf("%s in %s at line %d\n", cudaGetErrorString(error), file, line);
        exit(EXIT_FAILURE);
    }
}

void __global__ add(const double* x, const double* y, double* z, const int N);

int main(int argc, char* argv[]) {
    const int N = argc > 1 ? atoi(argv[1]) : 100000;
    const size_t M = sizeof(double) * N;
    char* greeting = "ok";
    cudaDeviceProp prop;
    HANDLE_ERROR(cudaGetDeviceProperties(&prop, 0));
    printf("%s: %d.%d at %d kHz\n", prop.name, prop.major, prop.minor, prop.clockRate);

    double *h_x = (double*)malloc(M), *h_z = (double*)malloc(M), *d_x, *d_y, *d_z;
    for (register int n = 0; n < N; ++n) h_x[n] = 1.25;
    HANDLE_ERROR(cudaMalloc((void**)&d_x, M));
    HANDLE_ERROR(cudaMalloc((void**)&d_y, M));
    HANDLE_ERROR(cudaMalloc((void**)&d_z, M));
    HANDLE_ERROR(cudaMemcpy(d_x, h_x, M, cudaMemcpyHostToDevice));
    HANDLE_ERROR(cudaMemcpy(d_y, h_x, M, cudaMemcpyHostToDevice));

    cudaEvent_t start, stop;
    float elapsed;
    HANDLE_ERROR(cudaEventCreate(&start));
    HANDLE_ERROR(cudaEventCreate(&stop));
    clock_t begin = clock();
    HANDLE_ERROR(cudaEventRecord(start, 0));
    cudaEventQuery(start);
    add<<<(N - 1) / 128 + 1, 128>>>(d_x, d_y, d_z, N);
    HANDLE_ERROR(cudaGetLastError());
    HANDLE_ERROR(cudaEventRecord(stop, 0));
    HANDLE_ERROR(cudaEventSynchronize(stop));
    HANDLE_ERROR(cudaEventElapsedTime(&elapsed, start, stop));
    HANDLE_ERROR(cudaThreadSynchronize());
    printf("%g ms, %ld ticks\n", elapsed, (long)(clock() - begin));

    HANDLE_ERROR(cudaMemcpy(h_z, d_z, M, cudaMemcpyDeviceToHost));
    for (int n = 0; n < N; ++n) {
        if (fabs(h_z[n] - 2.5) > 1e-15) greeting = "wrong";
    }
    cudaFree(d_x), cudaFree(d_y), cudaFree(d_z);
    puts(greeting);
    return 0;
}

void __global__ add(const double* x, const double* y, double* z, const int N) {
    const int n = blockDim.x * blockIdx.x + threadIdx.x;
    if (n < N) z[n] = x[n] + y[n];
}
