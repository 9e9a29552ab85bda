// Mistake: One block is given a thread per element, which is over the limit of 1024, so the kernel never runs.
#include <stdio.h>
#define N 2048

__global__ void twice(int *v)
{
	int id = blockIdx.x * blockDim.x + threadIdx.x;
	if (id < N)
		v[id] = v[id] + v[id];
}

int main(int argc, char **argv)
{
	int v[N], *d_v, bad = 0;
	for (int i = 0; i < N; i++) v[i] = i;
	cudaMalloc(&d_v, sizeof v);
	cudaMemcpy(d_v, v, sizeof v, cudaMemcpyHostToDevice);
	twice<<<1,N>>>(d_v);  // <- error bad-launch
	cudaDeviceSynchronize();
	cudaMemcpy(v, d_v, sizeof v, cudaMemcpyDeviceToHost);
	cudaFree(d_v);
	for (int i = 0; i < N; i++) bad += v[i] != 2 * i;
	printf("%s\n", bad ? "wrong" : "ok");
	return bad ? 1 : 0;
}
