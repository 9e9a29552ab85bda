// Mistake: No barrier ends the tile loop, so fast threads refill tiles that slow ones still read.
#include <cstdio>
constexpr int T = 16, N = 64;

__global__ void multiply(const int* a, const int* b, int* c) {
    __shared__ int ta[T][T], tb[T][T];
    int x = threadIdx.x, y = threadIdx.y;
    int col = blockIdx.x * T + x, row = blockIdx.y * T + y, sum = 0;
    for (int base = 0; base < N; base += T) {
        ta[y][x] = a[row * N + base + x];
        tb[y][x] = b[(base + y) * N + col];
        __syncthreads();
        for (int k = 0; k < T; k++) sum += ta[y][k] * tb[k][x];  // <- error data-race a write after a read
    }
    c[row * N + col] = sum;
}

int main() {
    static int a[N * N], b[N * N], c[N * N];
    int *da, *db, *dc, bad = 0;
    for (int i = 0; i < N * N; i++) { a[i] = i % 7; b[i] = i % 11; }
    cudaMalloc(&da, sizeof a); cudaMalloc(&db, sizeof b); cudaMalloc(&dc, sizeof c);
    cudaMemcpy(da, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(db, b, sizeof b, cudaMemcpyHostToDevice);
    multiply<<<dim3(N / T, N / T), dim3(T, T)>>>(da, db, dc);
    cudaMemcpy(c, dc, sizeof c, cudaMemcpyDeviceToHost);
    cudaFree(da); cudaFree(db); cudaFree(dc);
    for (int i = 0; i < N * N; i++) {
        int want = 0;
        for (int k = 0; k < N; k++) want += a[i / N * N + k] * b[k * N + i % N];
        bad += c[i] != want;
    }
    puts(bad ? "wrong" : "ok");
    return bad ? 1 : 0;
}
