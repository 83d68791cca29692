// Layer normalisation of fp32 rows of 768, keeping each row's mean and reciprocal deviation.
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

// Three passes over the row by one thread or by one warp.
template <int LANES>
__global__ void lnfwd_passes(const float *x, const float *w, const float *b, float *y,
                             float2 *stats, int cols)
{
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    x += row * cols, y += row * cols;
    float sum = 0, squares = 0;
    for (int i = lane; i < cols; i += LANES)
        sum += x[i];
    const float mean = warp_sum<LANES>(sum) * (1.f / cols);
    for (int i = lane; i < cols; i += LANES)
        squares += (x[i] - mean) * (x[i] - mean);
    const float rstd = rsqrtf(warp_sum<LANES>(squares) * (1.f / cols) + 1e-5f);
    for (int i = lane; i < cols; i += LANES)
        y[i] = (x[i] - mean) * rstd * w[i] + b[i];
    if (lane == 0)
        stats[row] = make_float2(mean, rstd);
}

// One block for each row and one element for each thread.
__global__ void lnfwd_block(const float *x, const float *w, const float *b, float *y, float2 *stats,
                            int cols)
{
    const int i = threadIdx.x, at = blockIdx.x * cols + i;
    const float v = x[at], mean = block_sum(v) * (1.f / cols);
    const float rstd = rsqrtf(block_sum((v - mean) * (v - mean)) * (1.f / cols) + 1e-5f);
    y[at] = (v - mean) * rstd * w[i] + b[i];
    if (i == 0)
        stats[blockIdx.x] = make_float2(mean, rstd);
}

// A warp holds its row in registers.
__global__ void __launch_bounds__(128)
    lnfwd_registers(const float *x, const float *w, const float *b, float *y, float2 *stats,
                    int cols)
{
    const int row = blockIdx.x * 4 + threadIdx.x / 32, col = threadIdx.x % 32 * 4;
    float v[24], sum = 0, squares = 0;
#pragma unroll
    for (int p = 0; p < 6; ++p)
        copy4(v + p * 4, x + row * cols + p * 128 + col);
#pragma unroll
    for (int i = 0; i < 24; ++i)
        sum += v[i], squares += v[i] * v[i];
    const float mean = warp_sum(sum) * (1.f / cols),
                rstd = rsqrtf(fmaxf(warp_sum(squares) * (1.f / cols) - mean * mean, 0.f) + 1e-5f);
#pragma unroll
    for (int p = 0; p < 6; ++p) {
        float gain[4], out[4];
        copy4(gain, w + p * 128 + col), copy4(out, b + p * 128 + col);
#pragma unroll
        for (int e = 0; e < 4; ++e)
            out[e] += (v[p * 4 + e] - mean) * rstd * gain[e];
        write4(y + row * cols + p * 128 + col, out);
    }
    if (col == 0)
        stats[row] = make_float2(mean, rstd);
}

int main()
{
    const int rows = 24576, cols = 768;
    float *x = device_array<float>(rows * cols), *y = device_array<float>(rows * cols),
          *w = device_array<float>(cols), *b = device_array<float>(cols);
    float2 *stats = device_array<float2>(rows);
    lnfwd_passes<1><<<rows / 128, 128>>>(x, w, b, y, stats, cols);
    lnfwd_passes<32><<<rows / 8, 256>>>(x, w, b, y, stats, cols);
    lnfwd_block<<<rows, cols>>>(x, w, b, y, stats, cols);
    lnfwd_registers<<<rows / 4, 128>>>(x, w, b, y, stats, cols);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
