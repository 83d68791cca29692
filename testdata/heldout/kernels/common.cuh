// Device buffers with plausible contents, and an exit status that reports a failed launch.
#pragma once
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

inline int finish() {
    cudaError_t status = cudaGetLastError();
    if (status == cudaSuccess) status = cudaDeviceSynchronize();
    if (status != cudaSuccess) fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}

template <typename T>
T* upload(const std::vector<T>& host) {
    T* device = nullptr;
    if (cudaMalloc(&device, host.size() * sizeof(T)) != cudaSuccess) exit(finish());
    cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

// Values between 0.5 and 1.5.
template <typename T>
T* reals(size_t count) {
    std::vector<T> host(count);
    for (size_t i = 0; i < count; ++i) host[i] = T(0.5f + (i * 53 % 997) / 997.0f);
    return upload(host);
}

// Pseudo-random values below `limit`.
template <typename T>
T* integers(size_t count, unsigned limit) {
    std::vector<T> host(count);
    unsigned long long state = 7;
    for (T& each : host) each = T(((state = state * 2862933555777941757ull + 3037000493ull) >> 33) % limit);
    return upload(host);
}
