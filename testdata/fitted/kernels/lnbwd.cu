// The gradients of layer normalisation over fp32 rows of 1024. dw and db are accumulated.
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

constexpr int COLS = 1024;

// One warp for each row, with two atomics for every element.
__global__ void lnbwd_atomic(const float *dy, const float *x, const float *w, const float2 *stats,
                             float *dx, float *dw, float *db, int rows)
{
    const int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    const float2 st = stats[row];
    dy += row * COLS, x += row * COLS, dx += row * COLS;
    float a = 0, b = 0;
    for (int i = lane; i < COLS; i += 32) {
        const float g = dy[i] * w[i];
        a += g, b += g * (x[i] - st.x) * st.y;
    }
    a = warp_sum(a) / COLS, b = warp_sum(b) / COLS;
    for (int i = lane; i < COLS; i += 32) {
        const float norm = (x[i] - st.x) * st.y, d = dy[i];
        atomicAdd(dw + i, d * norm), atomicAdd(db + i, d);
        dx[i] = (d * w[i] - a - norm * b) * st.y;
    }
}

// LANES threads share a row and keep their part of dw and db in registers from row to row.
template <int LANES, int MIN_BLOCKS>
__global__ void __launch_bounds__(256, MIN_BLOCKS)
    lnbwd_registers(const float *dy, const float *x, const float *w, const float2 *stats, float *dx,
                    float *dw, float *db, int rows)
{
    constexpr int EACH = COLS / LANES, GROUPS = 256 / LANES;
    const int col = threadIdx.x % LANES * 4;
    float sw[EACH] = {}, sb[EACH] = {};
    for (int row = blockIdx.x * GROUPS + threadIdx.x / LANES; row < rows;
         row += gridDim.x * GROUPS) {
        const float2 st = stats[row];
        float norm[EACH], g[EACH], d[4], a = 0, b = 0;
#pragma unroll
        for (int p = 0; p < EACH / 4; ++p) {
            const int c = p * LANES * 4 + col;
            copy4(norm + p * 4, x + row * COLS + c), copy4(g + p * 4, w + c);
            copy4(d, dy + row * COLS + c);
#pragma unroll
            for (int e = 0; e < 4; ++e) {
                const int i = p * 4 + e;
                norm[i] = (norm[i] - st.x) * st.y, g[i] *= d[e];
                a += g[i], b += g[i] * norm[i];
                sw[i] += d[e] * norm[i], sb[i] += d[e];
            }
        }
        if constexpr (LANES == 32)
            a = warp_sum(a) / COLS, b = warp_sum(b) / COLS;
        else
            a = block_sum(a) / COLS, b = block_sum(b) / COLS;
#pragma unroll
        for (int p = 0; p < EACH / 4; ++p) {
#pragma unroll
            for (int e = 0; e < 4; ++e)
                d[e] = (g[p * 4 + e] - a - norm[p * 4 + e] * b) * st.y;
            write4(dx + row * COLS + p * LANES * 4 + col, d);
        }
    }
#pragma unroll
    for (int i = 0; i < EACH; ++i) {
        const int c = i / 4 * LANES * 4 + col + i % 4;
        atomicAdd(dw + c, sw[i]), atomicAdd(db + c, sb[i]);
    }
}

int main()
{
    const int rows = 12288;
    float *dy = device_array<float>(rows * COLS), *x = device_array<float>(rows * COLS),
          *dx = device_array<float>(rows * COLS);
    float *w = device_array<float>(COLS), *dw = device_array<float>(COLS),
          *db = device_array<float>(COLS);
    float2 *stats = device_array<float2>(rows);
    lnbwd_atomic<<<rows / 8, 256>>>(dy, x, w, stats, dx, dw, db, rows);
    lnbwd_registers<32, 1><<<132, 256>>>(dy, x, w, stats, dx, dw, db, rows);
    lnbwd_registers<32, 2><<<264, 256>>>(dy, x, w, stats, dx, dw, db, rows); // spills
    lnbwd_registers<256, 4><<<528, 256>>>(dy, x, w, stats, dx, dw, db, rows);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
