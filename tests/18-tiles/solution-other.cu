// The first threads fetch the two halos.
__global__ void sweep(const float* in, float* out, int n) {
    __shared__ float tile[128 + 16];
    const int t = threadIdx.x, i = blockIdx.x * 128 + t;
    tile[t + 8] = i < n ? in[i] : 0;
    if (t < 8) {
        tile[t] = i >= 8 && i - 8 < n ? in[i - 8] : 0;
        tile[t + 136] = i + 128 < n ? in[i + 128] : 0;
    }
    __syncthreads();
    if (i >= n) return;
    float sum = 0;
    for (int k = 16; k >= 0; k--) sum += tile[t + k];
    out[i] = sum;
}

void launch_stencil(const float* in, float* out, int n) { sweep<<<n / 128 + 1, 128>>>(in, out, n); }
