// Mistake: The grid's x covers rows while the kernel's x is the column, so part of a wide matrix is skipped.
#include <cstdio>
constexpr int ROWS = 40, COLS = 100;

__global__ void transpose(const int* in, int* out) {
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < ROWS && col < COLS) out[col * ROWS + row] = in[row * COLS + col];
}

int main() {
    int m[ROWS * COLS], *in, *out, bad = 0;
    for (int i = 0; i < ROWS * COLS; i++) m[i] = i + 1;
    cudaMalloc(&in, sizeof m); cudaMalloc(&out, sizeof m);
    cudaMemcpy(in, m, sizeof m, cudaMemcpyHostToDevice);
    transpose<<<dim3((ROWS + 15) / 16, (COLS + 15) / 16), dim3(16, 16)>>>(in, out);  // mistake
    cudaMemcpy(m, out, sizeof m, cudaMemcpyDeviceToHost);  // <- warning uninitialized-read swapped.cu:15: note: `transpose`, with 3 x 7 blocks
    cudaFree(in); cudaFree(out);
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLS; c++) bad += m[c * ROWS + r] != r * COLS + c + 1;
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
