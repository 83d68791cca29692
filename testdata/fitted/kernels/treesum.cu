// The first pass of an fp32 sum: each block of 256 leaves one partial sum.
// Architectures: sm_90
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#define CUDA_OK(expr)                                                                              \
    do {                                                                                           \
        const cudaError_t status = (expr);                                                         \
        if (status != cudaSuccess) {                                                               \
            std::fprintf(stderr, "%s: %s\n", #expr, cudaGetErrorString(status));                   \
            std::exit(EXIT_FAILURE);                                                               \
        }                                                                                          \
    } while (0)

// Bytes of 0x3c are an ordinary positive number in every floating-point format.
template <typename T> T *device_array(size_t count)
{
    T *p = nullptr;
    CUDA_OK(cudaMalloc(&p, count * sizeof(T)));
    CUDA_OK(cudaMemset(p, 0x3c, count * sizeof(T)));
    return p;
}

__device__ __forceinline__ float4 load4(const float *p)
{
    return *reinterpret_cast<const float4 *>(p);
}

template <int LANES = 32> __device__ __forceinline__ float warp_sum(float v)
{
#pragma unroll
    for (int d = LANES / 2; d > 0; d /= 2)
        v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__device__ __forceinline__ float block_sum(float v)
{
    __shared__ float part[32];
    const int lane = threadIdx.x % 32;
    v = warp_sum(v);
    if (lane == 0)
        part[threadIdx.x / 32] = v;
    __syncthreads();
    v = lane < blockDim.x / 32 ? part[lane] : 0.f;
    __syncthreads();
    return warp_sum(v);
}

enum Pairing { MODULO, STRIDED, SEQUENTIAL };

// One element for each thread and a tree in shared memory.
template <int PAIRING> __global__ void treesum_shared(const float *x, float *out)
{
    __shared__ float s[256];
    const unsigned t = threadIdx.x;
    s[t] = x[blockIdx.x * blockDim.x + t];
    __syncthreads();
    if constexpr (PAIRING == SEQUENTIAL) {
        for (unsigned d = blockDim.x / 2; d > 0; d /= 2) {
            if (t < d)
                s[t] += s[t + d];
            __syncthreads();
        }
    } else {
        for (unsigned d = 1; d < blockDim.x; d *= 2) {
            const unsigned i = PAIRING == MODULO ? t : 2 * d * t;
            if (PAIRING == MODULO ? t % (2 * d) == 0 : i < blockDim.x)
                s[i] += s[i + d];
            __syncthreads();
        }
    }
    if (t == 0)
        out[blockIdx.x] = s[0];
}

// The first addition happens during the load, and the last warp finishes with shuffles.
__global__ void treesum_unrolled(const float *x, float *out)
{
    __shared__ float s[256];
    const int t = threadIdx.x, i = blockIdx.x * 512 + t;
    s[t] = x[i] + x[i + 256];
    __syncthreads();
#pragma unroll
    for (int d = 128; d > 32; d /= 2) {
        if (t < d)
            s[t] += s[t + d];
        __syncthreads();
    }
    if (t < 32) {
        const float sum = warp_sum(s[t] + s[t + 32]);
        if (t == 0)
            out[blockIdx.x] = sum;
    }
}

// A grid-stride loop of 16-byte loads.
__global__ void treesum_vector(const float *x, float *out, int n)
{
    float sum = 0;
    for (int i = (blockIdx.x * 256 + threadIdx.x) * 4; i < n; i += gridDim.x * 1024) {
        const float4 v = load4(x + i);
        sum += (v.x + v.y) + (v.z + v.w);
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}

int main()
{
    const int n = 40 << 20;
    float *x = device_array<float>(n), *out = device_array<float>(n / 256);
    treesum_shared<MODULO><<<n / 256, 256>>>(x, out);
    treesum_shared<STRIDED><<<n / 256, 256>>>(x, out);
    treesum_shared<SEQUENTIAL><<<n / 256, 256>>>(x, out);
    treesum_unrolled<<<n / 512, 256>>>(x, out);
    treesum_vector<<<1024, 256>>>(x, out, n);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
