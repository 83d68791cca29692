// Attention without a mask in fp32, with heads of 64 and an online softmax. blockIdx.y is the head.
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

template <typename Kernel> void allow_shared(Kernel kernel, int bytes)
{
    CUDA_OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

constexpr int D = 64;

// One warp for each query, straight from global memory.
__global__ void flash32_warp(const float *Q, const float *K, const float *V, float *O, int seq,
                             float scale)
{
    const int head = blockIdx.y * seq * D + threadIdx.x % 32,
              at = head + (blockIdx.x * 8 + threadIdx.x / 32) * D;
    const float q0 = Q[at] * scale, q1 = Q[at + 32] * scale;
    float top = -INFINITY, sum = 0, o0 = 0, o1 = 0;
    for (int j = 0; j < seq; ++j) {
        const int key = head + j * D;
        const float s = warp_sum(q0 * K[key] + q1 * K[key + 32]), next = fmaxf(top, s);
        const float fade = __expf(top - next), p = __expf(s - next);
        sum = sum * fade + p, top = next;
        o0 = o0 * fade + p * V[key];
        o1 = o1 * fade + p * V[key + 32];
    }
    O[at] = o0 / sum, O[at + 32] = o1 / sum;
}

// A block of one warp keeps everything in shared memory; each thread takes a query.
__global__ void flash32_shared(const float *Q, const float *K, const float *V, float *O, int seq,
                               float scale)
{
    __shared__ float qs[32][D + 1], os[32][D + 1], ks[32 * D], vs[32 * D], ss[32][33];
    const int t = threadIdx.x, head = blockIdx.y * seq * D, at = head + (blockIdx.x * 32 + t) * D;
    for (int d = 0; d < D; ++d)
        qs[t][d] = Q[at + d] * scale, os[t][d] = 0;
    float top = -INFINITY, sum = 0;
    for (int j0 = 0; j0 < seq; j0 += 32) {
        for (int i = t; i < 32 * D; i += 32)
            ks[i] = K[head + j0 * D + i], vs[i] = V[head + j0 * D + i];
        __syncthreads();
        float next = top;
        for (int j = 0; j < 32; ++j) {
            float s = 0;
            for (int d = 0; d < D; ++d)
                s += qs[t][d] * ks[j * D + d];
            ss[t][j] = s, next = fmaxf(next, s);
        }
        const float fade = __expf(top - next);
        sum *= fade, top = next;
        for (int j = 0; j < 32; ++j)
            sum += ss[t][j] = __expf(ss[t][j] - top);
        for (int d = 0; d < D; ++d) {
            float o = os[t][d] * fade;
            for (int j = 0; j < 32; ++j)
                o += ss[t][j] * vs[j * D + d];
            os[t][d] = o;
        }
        __syncthreads();
    }
    for (int d = 0; d < D; ++d)
        O[at + d] = os[t][d] / sum;
}

// Each thread keeps its query and output in registers, which spill at four blocks to an SM.
template <int MIN_BLOCKS>
__global__ void __launch_bounds__(128, MIN_BLOCKS)
    flash32_registers(const float *Q, const float *K, const float *V, float *O, int seq,
                      float scale)
{
    __shared__ __align__(16) float ks[32 * D], vs[32 * D];
    const int head = blockIdx.y * seq * D, at = head + (blockIdx.x * 128 + threadIdx.x) * D;
    float q[D], o[D] = {}, top = -INFINITY, sum = 0;
#pragma unroll
    for (int d = 0; d < D / 4; ++d)
        copy4(q + d * 4, Q + at + d * 4);
    for (int j0 = 0; j0 < seq; j0 += 32) {
#pragma unroll
        for (int p = 0; p < 4; ++p) {
            const int i = (p * 128 + threadIdx.x) * 4;
            store4(ks + i, load4(K + head + j0 * D + i));
            store4(vs + i, load4(V + head + j0 * D + i));
        }
        __syncthreads();
#pragma unroll 1
        for (int j = 0; j < 32; j += 4) {
            float s[4] = {}, next = top;
#pragma unroll
            for (int e = 0; e < 4; ++e) {
#pragma unroll
                for (int d = 0; d < D; ++d)
                    s[e] += q[d] * ks[(j + e) * D + d];
                s[e] *= scale, next = fmaxf(next, s[e]);
            }
            const float fade = __expf(top - next);
            sum *= fade, top = next;
#pragma unroll
            for (int d = 0; d < D; ++d)
                o[d] *= fade;
#pragma unroll
            for (int e = 0; e < 4; ++e) {
                const float p = __expf(s[e] - top);
                sum += p;
#pragma unroll
                for (int d = 0; d < D; ++d)
                    o[d] += p * vs[(j + e) * D + d];
            }
        }
        __syncthreads();
    }
    const float inverse = 1 / sum;
#pragma unroll
    for (int d = 0; d < D; ++d)
        O[at + d] = o[d] * inverse;
}

// Both products as 64 x 64 tiles, with 4 x 4 outputs for each thread.
__global__ void __launch_bounds__(256)
    flash32_tiled(const float *Q, const float *K, const float *V, float *O, int seq, float scale)
{
    constexpr int LD = D + 4;
    extern __shared__ __align__(16) float tiles[];
    float *qs = tiles, *ks = qs + 64 * LD, *vs = ks + 64 * LD, *ps = vs + 64 * LD;
    const int x = threadIdx.x % 16, y = threadIdx.x / 16, head = blockIdx.y * seq * D;
    auto fetch = [&](float *dst, const float *src) {
#pragma unroll
        for (int p = 0; p < 4; ++p)
            store4(dst + (p * 16 + y) * LD + x * 4, load4(src + (p * 16 + y) * D + x * 4));
    };
    fetch(qs, Q + head + blockIdx.x * 64 * D);
    float o[4][4] = {}, sum[4] = {}, top[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int j0 = 0; j0 < seq; j0 += 64) {
        fetch(ks, K + head + j0 * D), fetch(vs, V + head + j0 * D);
        __syncthreads();
        float s[4][4] = {}, a[4][4], b[4][4];
#pragma unroll 4
        for (int d = 0; d < D; d += 4) {
#pragma unroll
            for (int i = 0; i < 4; ++i)
                copy4(a[i], qs + (y * 4 + i) * LD + d), copy4(b[i], ks + (i * 16 + x) * LD + d);
#pragma unroll
            for (int i = 0; i < 16; ++i)
#pragma unroll
                for (int e = 0; e < 4; ++e)
                    s[i / 4][i % 4] += a[i / 4][e] * b[i % 4][e];
        }
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const float best = fmaxf(fmaxf(s[i][0], s[i][1]), fmaxf(s[i][2], s[i][3]));
            const float next = fmaxf(top[i], warp_max<16>(best) * scale),
                        fade = __expf(top[i] - next);
            top[i] = next, sum[i] *= fade;
#pragma unroll
            for (int j = 0; j < 4; ++j) {
                const float p = __expf(s[i][j] * scale - next);
                ps[(y * 4 + i) * LD + j * 16 + x] = p;
                sum[i] += p, o[i][j] *= fade;
            }
        }
        __syncthreads();
#pragma unroll 4
        for (int j = 0; j < 64; j += 4) {
#pragma unroll
            for (int i = 0; i < 4; ++i)
                copy4(a[i], ps + (y * 4 + i) * LD + j), copy4(b[i], vs + (j + i) * LD + x * 4);
#pragma unroll
            for (int i = 0; i < 16; ++i)
#pragma unroll
                for (int e = 0; e < 4; ++e)
                    o[i / 4][i % 4] += a[i / 4][e] * b[e][i % 4];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        const float inverse = 1 / warp_sum<16>(sum[i]);
#pragma unroll
        for (int j = 0; j < 4; ++j)
            o[i][j] *= inverse;
        write4(O + head + (blockIdx.x * 64 + y * 4 + i) * D + x * 4, o[i]);
    }
}

int main()
{
    const int heads = 28, seq = 768, count = heads * seq * D,
              bytes = 4 * 64 * (D + 4) * sizeof(float);
    float *Q = device_array<float>(count), *K = device_array<float>(count),
          *V = device_array<float>(count), *O = device_array<float>(count);
    allow_shared(flash32_tiled, bytes);
    flash32_warp<<<dim3(seq / 8, heads), 256>>>(Q, K, V, O, seq, .125f);
    flash32_shared<<<dim3(seq / 32, heads), 32>>>(Q, K, V, O, seq, .125f);
    flash32_registers<2><<<dim3(seq / 128, heads), 128>>>(Q, K, V, O, seq, .125f);
    flash32_registers<4><<<dim3(seq / 128, heads), 128>>>(Q, K, V, O, seq, .125f);
    flash32_tiled<<<dim3(seq / 64, heads), 256, bytes>>>(Q, K, V, O, seq, .125f);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
