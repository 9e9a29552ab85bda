// The library that main.py loads. It has no main(), and it never ends the program: each function
// returns CUDA's status, and Python decides what to do about an error.
#include <initializer_list>

#include "softmax.cuh"

// C++ would add the parameters' types to each name. This keeps the names as they are written.
extern "C" {

cudaError_t softmax_rows(const Element* in, Element* out, int rows, int columns,
                         cudaStream_t stream) {
    if (rows == 0 || columns == 0) return cudaSuccess;
    launch_softmax(in, out, rows, columns, stream);
    return cudaGetLastError();
}

cudaError_t allocate(void** array, size_t bytes) { return cudaMalloc(array, bytes); }
cudaError_t release(void* array) { return cudaFree(array); }
cudaError_t copy(void* to, const void* from, size_t bytes) {
    return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
}

cudaError_t record(cudaEvent_t* event) {
    const cudaError_t status = cudaEventCreate(event);
    return status != cudaSuccess ? status : cudaEventRecord(*event);
}

// Waits for the second event, and destroys both.
cudaError_t elapsed(float* ms, cudaEvent_t start, cudaEvent_t stop) {
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(ms, start, stop);
    for (cudaEvent_t event : {start, stop}) cudaEventDestroy(event);
    return cudaGetLastError();  // It knows if any of those failed.
}

const char* error_text(cudaError_t status) { return cudaGetErrorString(status); }

const char* gpu_name() {
    static cudaDeviceProp device{};
    return cudaGetDeviceProperties(&device, 0) == cudaSuccess ? device.name : "";
}

}  // extern "C"
