// Mistake: An empty input makes the block count zero, and a launch with zero blocks is an error.
#include <cstdio>
#include <vector>

__global__ void increment(int* v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) v[i]++;
}

int main() {
  const int capacity = 500;
  std::vector<int> h(capacity, 0);
  int* d;
  cudaMalloc(&d, capacity * sizeof(int));
  cudaMemset(d, 0, capacity * sizeof(int));
  bool good = true;
  for (int n : {500, 1, 0}) {
    int blocks = (n + 127) / 128;
    increment<<<blocks, 128>>>(d, n);  // <- error bad-launch
    if (cudaGetLastError() != cudaSuccess) good = false;
  }
  cudaMemcpy(h.data(), d, capacity * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d);
  for (int i = 0; i < capacity; i++)
    if (h[i] != (i == 0 ? 2 : 1)) good = false;
  std::puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
