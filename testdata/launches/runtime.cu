// The ways to launch a kernel, and to raise its limit of dynamic shared memory.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#include "kernel.cuh"

void configure(const void *kernel);

template <int Threads> void instantiated(float *data)
{
    K<<<5, Threads>>>(data, 1); // launch: grid=5 block=416
}
template void instantiated<416>(float *);

static auto pick(int) { return scale<1>; }

int main()
{
    float *data;
    int n = 77;
    cudaMallocManaged(&data, 1024);
    void *arguments[] = {&data, &n};
    cudaLaunchKernel((void *)K, dim3(2, 3), 64, arguments, 16, 0); // launch: grid=2x3 block=64 shared=16 n=77 data=+0/1024
    cudaLaunchCooperativeKernel(K, 4, 96, arguments); // launch: grid=4 block=96 shared=0 n=77

    cudaLaunchConfig_t config = {0};
    config.gridDim = 8;
    config.blockDim.x = 128;
    cudaLaunchKernelEx(&config, K, data, n + 1); // launch: grid=8 block=128 shared=0 n=78
    config.dynamicSmemBytes = 32;
    cudaLaunchKernelExC(&config, (void *)K, arguments); // launch: grid=8 block=128 shared=32 n=77

    cudaKernelNodeParams parameters = {(void *)K, 9, dim3(8, 8), 0, arguments};
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, nullptr, nullptr, 0, &parameters); // launch: grid=9 block=8x8 n=77

    auto kernel = rand() ? scale<2> : scale<3>;
    kernel<<<6, 160>>>(data, n); // launch: grid=6 block=160 | grid=6 block=160
    pick(0)<<<7, 32>>>(data, n); // launch: grid=7 block=32

    cudaFuncSetAttribute(scale<4>, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
    cudaFuncSetAttribute(scale<5>, cudaFuncAttributeMaxDynamicSharedMemorySize, rand());
    cudaFuncSetAttribute(scale<6>, cudaFuncAttributePreferredSharedMemoryCarveout, 50);
    configure((const void *)scale<7>);
    scale<4><<<1, 32, 65536>>>(data, n); // launch: opt_in=known opt_in_bytes=65536
    scale<5><<<1, 32, 65536>>>(data, n); // launch: opt_in=unknown
    scale<6><<<1, 32, 65536>>>(data, n); // launch: !opt_in
    scale<7><<<1, 32, 65536>>>(data, n); // launch: opt_in=unknown

    int blocks, threads;
    cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, scale<8>, 0, 512);
    scale<8><<<blocks, threads>>>(data, n); // launch: block=512? block_is_bound
}
