// Tiles of 8, with b's turned as it is stored.
__global__ void gaps(const float* a, const float* b, float* c, int rows, int inner, int columns) {
    __shared__ float p[8][8], q[8][9];
    const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 8 + y,
              point = blockIdx.x * 8 + y;
    float sum = 0;
    for (int base = 0; base < inner; base += 8) {
        __syncthreads();
        p[y][x] = row < rows && base + x < inner ? a[row * inner + base + x] : 0;
        q[x][y] = point < columns && base + x < inner ? b[point * inner + base + x] : 0;
        __syncthreads();
        for (int k = 0; k < 8; k++) sum = fmaf(p[y][k] - q[k][x], p[y][k] - q[k][x], sum);
    }
    const int column = blockIdx.x * 8 + x;
    if (row < rows && column < columns) c[row * columns + column] = sum;
}

void launch_distances(const float* a, const float* b, float* c, int rows, int inner, int columns) {
    gaps<<<dim3(columns / 8 + 1, rows / 8 + 1), dim3(8, 8)>>>(a, b, c, rows, inner, columns);
}
