// Mistake: The copy that fetches the result still says cudaMemcpyHostToDevice.
#include "cuda_runtime.h"
#include "device_launch_parameters.h"
#include <iostream>

__global__ void AddConstant(int* data, int amount)
{
    data[threadIdx.x] += amount;
}

int main()
{
    constexpr int Count = 64;
    int hostData[Count];
    for (int i = 0; i < Count; ++i) hostData[i] = i;
    int* deviceData;
    cudaMalloc(reinterpret_cast<void**>(&deviceData), sizeof(hostData));
    cudaMemcpy(deviceData, hostData, sizeof(hostData), cudaMemcpyHostToDevice);
    AddConstant <<<1, Count>>> (deviceData, 100);
    cudaMemcpy(hostData, deviceData, sizeof(hostData), cudaMemcpyHostToDevice);  // <- error bad-copy
    cudaFree(deviceData);
    for (int i = 0; i < Count; ++i)
    {
        if (hostData[i] != i + 100) { std::cout << "wrong\n"; return 1; }
    }
    std::cout << "ok\n";
    return 0;
}
