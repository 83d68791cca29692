// The cross-entropy loss of each row of fp32 logits, and its gradient. Labels only select values.
// Architectures: sm_90
#include <cuda_runtime.h>

#include <cmath>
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

__device__ __forceinline__ void store4(float *p, float4 v)
{
    *reinterpret_cast<float4 *>(p) = v;
}

// From aligned memory into four registers.
__device__ __forceinline__ void copy4(float *r, const float *p)
{
    const float4 v = load4(p);
    r[0] = v.x, r[1] = v.y, r[2] = v.z, r[3] = v.w;
}

__device__ __forceinline__ void write4(float *p, const float *r)
{
    store4(p, make_float4(r[0], r[1], r[2], r[3]));
}

template <int LANES = 32> __device__ __forceinline__ float warp_sum(float v)
{
#pragma unroll
    for (int d = LANES / 2; d > 0; d /= 2)
        v += __shfl_xor_sync(~0u, v, d);
    return v;
}

template <int LANES = 32> __device__ __forceinline__ float warp_max(float v)
{
#pragma unroll
    for (int d = LANES / 2; d > 0; d /= 2)
        v = fmaxf(v, __shfl_xor_sync(~0u, v, d));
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

__device__ __forceinline__ float block_max(float v)
{
    __shared__ float part[32];
    const int lane = threadIdx.x % 32;
    v = warp_max(v);
    if (lane == 0)
        part[threadIdx.x / 32] = v;
    __syncthreads();
    v = lane < blockDim.x / 32 ? part[lane] : -INFINITY;
    __syncthreads();
    return warp_max(v);
}

template <typename Kernel> void allow_shared(Kernel kernel, int bytes)
{
    CUDA_OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

// Three passes over the row by one warp.
__global__ void xentropy_warp(const float *x, const int *labels, float *loss, float *dx, int cols)
{
    const int row = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32, label = labels[row];
    x += row * cols, dx += row * cols;
    float top = -INFINITY, sum = 0, picked = 0;
    for (int i = lane; i < cols; i += 32) {
        const float v = x[i];
        top = fmaxf(top, v), picked += i == label ? v : 0.f;
    }
    top = warp_max(top), picked = warp_sum(picked);
    for (int i = lane; i < cols; i += 32)
        sum += expf(x[i] - top);
    const float lse = top + __logf(warp_sum(sum));
    for (int i = lane; i < cols; i += 32)
        dx[i] = expf(x[i] - lse) - (i == label);
    if (lane == 0)
        loss[row] = lse - picked;
}

// One block for each row finds the maximum and the sum in one pass.
__global__ void xentropy_online(const float *x, const int *labels, float *loss, float *dx, int cols)
{
    const int label = labels[blockIdx.x];
    x += blockIdx.x * cols, dx += blockIdx.x * cols;
    float top = -INFINITY, sum = 0, picked = 0;
    for (int i = threadIdx.x; i < cols; i += blockDim.x) {
        const float v = x[i], next = fmaxf(top, v);
        sum = sum * expf(top - next) + expf(v - next), top = next;
        picked += i == label ? v : 0.f;
    }
    const float all = block_max(top), lse = all + __logf(block_sum(sum * expf(top - all)));
    picked = block_sum(picked);
    for (int i = threadIdx.x; i < cols; i += blockDim.x)
        dx[i] = expf(x[i] - lse) - (i == label);
    if (threadIdx.x == 0)
        loss[blockIdx.x] = lse - picked;
}

// 16-byte accesses. CACHED keeps the row in shared memory, which leaves one block on an SM.
template <bool CACHED>
__global__ void __launch_bounds__(1024)
    xentropy_vector(const float *x, const int *labels, float *loss, float *dx, int cols)
{
    extern __shared__ __align__(16) float kept[];
    const int label = labels[blockIdx.x];
    x += blockIdx.x * cols, dx += blockIdx.x * cols;
    float v[4], top = -INFINITY, sum = 0, picked = 0;
    for (int i = threadIdx.x * 4; i < cols; i += 4096) {
        copy4(v, x + i);
        if constexpr (CACHED)
            write4(kept + i, v);
        const float next = fmaxf(top, fmaxf(fmaxf(v[0], v[1]), fmaxf(v[2], v[3])));
        sum *= __expf(top - next), top = next;
#pragma unroll
        for (int e = 0; e < 4; ++e)
            sum += __expf(v[e] - top), picked += i + e == label ? v[e] : 0.f;
    }
    const float all = block_max(top), lse = all + __logf(block_sum(sum * __expf(top - all)));
    picked = block_sum(picked);
    for (int i = threadIdx.x * 4; i < cols; i += 4096) {
        copy4(v, CACHED ? kept + i : x + i);
#pragma unroll
        for (int e = 0; e < 4; ++e)
            v[e] = __expf(v[e] - lse) - (i + e == label);
        write4(dx + i, v);
    }
    if (threadIdx.x == 0)
        loss[blockIdx.x] = lse - picked;
}

int main()
{
    const int rows = 1200, cols = 32000, bytes = cols * sizeof(float);
    float *x = device_array<float>(rows * cols), *dx = device_array<float>(rows * cols),
          *loss = device_array<float>(rows);
    int *labels = device_array<int>(rows);
    CUDA_OK(cudaMemset(labels, 0, rows * sizeof(int)));
    allow_shared(xentropy_vector<true>, bytes);
    xentropy_warp<<<rows / 4, 128>>>(x, labels, loss, dx, cols);
    xentropy_online<<<rows, 256>>>(x, labels, loss, dx, cols);
    xentropy_vector<false><<<rows, 1024>>>(x, labels, loss, dx, cols);
    xentropy_vector<true><<<rows, 1024, bytes>>>(x, labels, loss, dx, cols);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
