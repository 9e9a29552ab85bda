// A stream for each stage, joined by events, and chunks of a fixed size.
__global__ void ramp(float* all, size_t begin, size_t end, size_t n) {
    for (size_t i = begin + threadIdx.x; i < end; i += blockDim.x) all[i] = all[i] * i / n;
}

void fade_in(const float* x, float* y, float* device, size_t n) {
    cudaStream_t stages[3];
    for (auto& stage : stages) cudaStreamCreateWithFlags(&stage, cudaStreamNonBlocking);
    cudaEvent_t ready = nullptr;
    cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
    const auto hand_on = [&](int from) {
        cudaEventRecord(ready, stages[from]);
        cudaStreamWaitEvent(stages[from + 1], ready);
    };
    for (size_t begin = 0; begin < n; begin += 1 << 18) {
        const size_t end = begin + (1 << 18) < n ? begin + (1 << 18) : n;
        cudaMemcpyAsync(device + begin, x + begin, 4 * (end - begin), cudaMemcpyDefault, stages[0]);
        hand_on(0);
        ramp<<<1, 512, 0, stages[1]>>>(device, begin, end, n);
        hand_on(1);
        cudaMemcpyAsync(y + begin, device + begin, 4 * (end - begin), cudaMemcpyDefault, stages[2]);
    }
    cudaStreamSynchronize(stages[2]);
    cudaEventDestroy(ready);
    for (auto stage : stages) cudaStreamDestroy(stage);
}
