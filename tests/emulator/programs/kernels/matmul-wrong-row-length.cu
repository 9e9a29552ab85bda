// Mistake: The second matrix is stepped by the first one's row length, which is right only for squares.
#include <cstdio>
constexpr int H = 32, INNER = 48, W = 16;

__global__ void multiply(const int* a, const int* b, int* c) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= W || y >= H) return;
    int dot = 0;
    for (int k = 0; k < INNER; k++) dot += a[y * INNER + k] * b[k * INNER + x];  // <- error out-of-bounds own rows !guard
    c[y * W + x] = dot;
}

int main() {
    int a[H * INNER], b[INNER * W], c[H * W] = {}, *da, *db, *dc, bad = 0;
    for (int i = 0; i < H * INNER; i++) a[i] = i % 5;
    for (int i = 0; i < INNER * W; i++) b[i] = i % 9;
    cudaMalloc(&da, sizeof a); cudaMalloc(&db, sizeof b); cudaMalloc(&dc, sizeof c);
    cudaMemcpy(da, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(db, b, sizeof b, cudaMemcpyHostToDevice);
    multiply<<<dim3(W / 8, H / 8), dim3(8, 8)>>>(da, db, dc);
    cudaMemcpy(c, dc, sizeof c, cudaMemcpyDeviceToHost);
    cudaFree(da); cudaFree(db); cudaFree(dc);
    for (int i = 0; i < H * W; i++) {
        int want = 0;
        for (int k = 0; k < INNER; k++) want += a[i / W * INNER + k] * b[k * W + i % W];
        bad += c[i] != want;
    }
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
