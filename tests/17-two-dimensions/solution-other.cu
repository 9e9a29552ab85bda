// A grid of one dimension, with the row and column worked out from the index.
__global__ void soften(const float* in, float* out, int rows, int columns) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0, count = 0;
    for (int k = 0; k < 9 && i < rows * columns; k++) {
        const int y = i / columns + k / 3 - 1, x = i % columns + k % 3 - 1;
        if (y >= 0 && y < rows && x >= 0 && x < columns) sum += in[y * columns + x], count++;
    }
    if (count > 0) out[i] = sum / count;
}

void launch_blur(const float* in, float* out, int rows, int columns) {
    soften<<<rows * columns / 128 + 1, 128>>>(in, out, rows, columns);
}
