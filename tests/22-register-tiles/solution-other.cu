// Eight rows and two columns for each thread.
#include <cmath>

__global__ void cheapest(const float* a, const float* b, float* c, int rows, int inner,
                         int columns) {
    const int top = blockIdx.y * 8, left = blockIdx.x * 128 + threadIdx.x;
    float best[8][2];
    for (auto& pair : best) pair[0] = pair[1] = INFINITY;
    for (int k = 0; k < inner; k++) {
        float q[2];
        for (int j = 0; j < 2; j++)
            q[j] = left + 64 * j < columns ? b[k * columns + left + 64 * j] : 0;
        for (int i = 0; i < 8 && top + i < rows; i++) {
            const float p = a[(top + i) * inner + k];
            for (int j = 0; j < 2; j++) best[i][j] = fminf(best[i][j], p + q[j]);
        }
    }
    for (int i = 0; i < 16; i++) {
        const int row = top + i / 2, column = left + 64 * (i % 2);
        if (row < rows && column < columns) c[row * columns + column] = best[i / 2][i % 2];
    }
}

void launch_routes(const float* a, const float* b, float* c, int rows, int inner, int columns) {
    cheapest<<<dim3((columns + 127) / 128, (rows + 7) / 8), 64>>>(a, b, c, rows, inner, columns);
}
