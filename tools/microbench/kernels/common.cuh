// What every microbenchmark needs: filled device memory, and an exit status that reports a failed
// launch. Each launch is its own template instantiation, so that a row of measurements is named by
// its parameters.
#pragma once
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

constexpr int MB = 1 << 20;
constexpr int SMS = 132;

inline int finish()
{
    cudaError_t status = cudaGetLastError();
    if (status == cudaSuccess)
        status = cudaDeviceSynchronize();
    if (status != cudaSuccess)
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}

// The bytes are not zero, because the memory system may treat zeros specially.
inline void *allocate(size_t bytes)
{
    void *memory = nullptr;
    if (cudaMalloc(&memory, bytes) != cudaSuccess || cudaMemset(memory, 0x3c, bytes) != cudaSuccess)
        exit(finish());
    return memory;
}

__device__ inline unsigned thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline unsigned scramble(unsigned x)
{
    x *= 0x9e3779b1u;
    x ^= x >> 15;
    x *= 0x85ebca6bu;
    return x ^ x >> 13;
}
