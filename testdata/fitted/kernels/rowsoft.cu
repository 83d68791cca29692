// The softmax of each row of an fp32 matrix with 1536 columns.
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

// Three passes over the row by one thread or by one warp.
template <int LANES> __global__ void rowsoft_passes(const float *x, float *y, int cols)
{
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    x += row * cols, y += row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = lane; i < cols; i += LANES)
        top = fmaxf(top, x[i]);
    top = warp_max<LANES>(top);
    for (int i = lane; i < cols; i += LANES)
        sum += expf(x[i] - top);
    const float inverse = 1 / warp_sum<LANES>(sum);
    for (int i = lane; i < cols; i += LANES)
        y[i] = expf(x[i] - top) * inverse;
}

// One block for each row, with trees in shared memory. The exponentials wait in y.
__global__ void rowsoft_block(const float *x, float *y, int cols)
{
    __shared__ float tops[512], sums[512];
    const int t = threadIdx.x;
    x += blockIdx.x * cols, y += blockIdx.x * cols;
    float top = -INFINITY, sum = 0;
    for (int i = t; i < cols; i += blockDim.x)
        top = fmaxf(top, x[i]);
    tops[t] = top;
    __syncthreads();
    for (int d = blockDim.x / 2; d > 0; d /= 2) {
        if (t < d)
            tops[t] = fmaxf(tops[t], tops[t + d]);
        __syncthreads();
    }
    top = tops[0];
    for (int i = t; i < cols; i += blockDim.x)
        sum += y[i] = expf(x[i] - top);
    sums[t] = sum;
    __syncthreads();
    for (int d = blockDim.x / 2; d > 0; d /= 2) {
        if (t < d)
            sums[t] += sums[t + d];
        __syncthreads();
    }
    sum = sums[0];
    for (int i = t; i < cols; i += blockDim.x)
        y[i] /= sum;
}

// A warp holds its row in registers.
__global__ void __launch_bounds__(128) rowsoft_registers(const float *x, float *y, int cols)
{
    const int at = (blockIdx.x * 4 + threadIdx.x / 32) * cols + threadIdx.x % 32 * 4;
    float v[48], top = -INFINITY, sum = 0;
#pragma unroll
    for (int p = 0; p < 12; ++p)
        copy4(v + p * 4, x + at + p * 128);
#pragma unroll
    for (int i = 0; i < 48; ++i)
        top = fmaxf(top, v[i]);
    top = warp_max(top);
#pragma unroll
    for (int i = 0; i < 48; ++i)
        sum += v[i] = __expf(v[i] - top);
    const float inverse = 1 / warp_sum(sum);
#pragma unroll
    for (int i = 0; i < 48; ++i)
        v[i] *= inverse;
#pragma unroll
    for (int p = 0; p < 12; ++p)
        write4(y + at + p * 128, v + p * 4);
}

int main()
{
    const int rows = 10240, cols = 1536;
    float *x = device_array<float>(rows * cols), *y = device_array<float>(rows * cols);
    rowsoft_passes<1><<<rows / 128, 128>>>(x, y, cols);
    rowsoft_passes<32><<<rows / 4, 128>>>(x, y, cols);
    rowsoft_block<<<rows, 512>>>(x, y, cols);
    rowsoft_registers<<<rows / 4, 128>>>(x, y, cols);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
