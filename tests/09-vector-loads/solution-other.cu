// The host decides, and there are two kernels. The wide one stores a float4 too.
__global__ void wide(const float4* stereo, float4* mono, size_t count) {
    const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const float4 a = stereo[2 * i], b = stereo[2 * i + 1];
    mono[i] = make_float4(0.5f * a.x + 0.5f * a.y, 0.5f * a.z + 0.5f * a.w, 0.5f * (b.x + b.y),
                          0.5f * (b.z + b.w));
}

__global__ void narrow(const float* stereo, float* mono, size_t first, size_t n) {
    const size_t i = first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) mono[i] = 0.5f * (stereo[2 * i] + stereo[2 * i + 1]);
}

void launch_to_mono(const float* stereo, float* mono, size_t n) {
    const size_t count = (size_t(stereo) | size_t(mono)) & 15 ? 0 : n / 4;
    wide<<<count / 64 + 1, 64>>>(reinterpret_cast<const float4*>(stereo),
                                 reinterpret_cast<float4*>(mono), count);
    narrow<<<(n - 4 * count) / 64 + 1, 64>>>(stereo, mono, 4 * count, n);
}
