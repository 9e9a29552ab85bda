// Mistake: The kernel is handed the host arrays instead of their device copies.
#include <cstdio>
#include <cstdlib>

__global__ void vadd(const float *a, float *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) b[i] += a[i];  // <- error host-pointer-in-kernel
}

int main() {
  int n = 5000;
  size_t sz = n * sizeof(float);
  float *h_a = (float*)malloc(sz), *h_b = (float*)malloc(sz), *d_a, *d_b;
  for (int i = 0; i < n; i++) { h_a[i] = i; h_b[i] = 2; }
  cudaMalloc(&d_a, sz);
  cudaMalloc(&d_b, sz);
  cudaMemcpy(d_a, h_a, sz, cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, h_b, sz, cudaMemcpyHostToDevice);
  dim3 block(256, 1, 1);
  dim3 grid((n + block.x - 1) / block.x, 1, 1);
  vadd<<<grid,
         block>>>(h_a,
                  h_b,
                  n);
  cudaMemcpy(h_b, d_b, sz, cudaMemcpyDeviceToHost);
  int bad = 0;
  for (int i = 0; i < n; i++) bad |= h_b[i] != i + 2;
  cudaFree(d_a); cudaFree(d_b);
  free(h_a); free(h_b);
  printf("%s\n", bad ? "wrong" : "ok");
  return bad;
}
