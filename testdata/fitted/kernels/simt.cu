// C = A * B in fp32 without tensor cores; all three matrices are row-major.
// Architectures: sm_90
#include <cuda_runtime.h>

#include <cstdint>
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

__device__ __forceinline__ uint32_t smem_u32(const void *p)
{
    return static_cast<uint32_t>(__cvta_generic_to_shared(p));
}

__device__ __forceinline__ void cp_async16(void *dst, const void *src)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(smem_u32(dst)), "l"(src)
                 : "memory");
}

__device__ __forceinline__ void cp_async_commit()
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

template <int PENDING> __device__ __forceinline__ void cp_async_wait()
{
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

constexpr int BK = 16;

// One output per thread, from 32 x 32 tiles in shared memory.
__global__ void simt_shared(const float *A, const float *B, float *C, int n, int k)
{
    __shared__ float as[32][32], bs[32][32];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int row = blockIdx.y * 32 + ty, col = blockIdx.x * 32 + tx;
    float sum = 0.f;
    for (int k0 = 0; k0 < k; k0 += 32) {
        as[ty][tx] = A[row * k + k0 + tx];
        bs[ty][tx] = B[(k0 + ty) * n + col];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 32; ++i)
            sum += as[ty][i] * bs[i][tx];
        __syncthreads();
    }
    C[row * n + col] = sum;
}

// 16 x 16 threads hold T x T outputs each, in groups of 4 that lie 64 apart.
template <int T>
__global__ void __launch_bounds__(256)
    simt_registers(const float *__restrict__ A, const float *__restrict__ B, float *__restrict__ C,
                   int n, int k)
{
    constexpr int SIDE = 16 * T;
    __shared__ __align__(16) float as[BK][SIDE + 4], bs[BK][SIDE];
    const int tx = threadIdx.x % 16, ty = threadIdx.x / 16;
    A += blockIdx.y * SIDE * k;
    B += blockIdx.x * SIDE;
    float acc[T][T] = {};
    for (int k0 = 0; k0 < k; k0 += BK) {
#pragma unroll
        for (int p = 0; p < T / 4; ++p) {
            const int i = p * 256 + threadIdx.x, r = i / 4, c = i % 4 * 4;
            const float4 v = *reinterpret_cast<const float4 *>(A + r * k + k0 + c);
            as[c][r] = v.x, as[c + 1][r] = v.y, as[c + 2][r] = v.z, as[c + 3][r] = v.w;
            const int br = i / (SIDE / 4), bc = i % (SIDE / 4) * 4;
            *reinterpret_cast<float4 *>(&bs[br][bc]) =
                *reinterpret_cast<const float4 *>(B + (k0 + br) * n + bc);
        }
        __syncthreads();
#pragma unroll
        for (int kk = 0; kk < BK; ++kk) {
            float a[T], b[T];
#pragma unroll
            for (int i = 0; i < T; ++i) {
                a[i] = as[kk][i / 4 * 64 + ty * 4 + i % 4];
                b[i] = bs[kk][i / 4 * 64 + tx * 4 + i % 4];
            }
#pragma unroll
            for (int i = 0; i < T; ++i)
#pragma unroll
                for (int j = 0; j < T; ++j)
                    acc[i][j] += a[i] * b[j];
        }
        __syncthreads();
    }
    C += (blockIdx.y * SIDE + ty * 4) * n + blockIdx.x * SIDE + tx * 4;
#pragma unroll
    for (int i = 0; i < T; ++i)
#pragma unroll
        for (int j = 0; j < T; j += 4)
            *reinterpret_cast<float4 *>(C + (i / 4 * 64 + i % 4) * n + j * 16) =
                make_float4(acc[i][j], acc[i][j + 1], acc[i][j + 2], acc[i][j + 3]);
}

// A ring of cp.async stages. A stays row-major, and a thread holds TM x 8 outputs.
template <int TM, int STAGES>
__global__ void __launch_bounds__(256)
    simt_async(const float *__restrict__ A, const float *__restrict__ B, float *__restrict__ C,
               int n, int k)
{
    constexpr int BM = 16 * TM, BN = 128;
    __shared__ __align__(16) float as[STAGES][BM][BK + 4], bs[STAGES][BK][BN];
    const int tx = threadIdx.x % 16, ty = threadIdx.x / 16, steps = k / BK;
    A += blockIdx.y * BM * k;
    B += blockIdx.x * BN;
    auto fetch = [&](int step) {
        if (step < steps) {
            const int s = step % STAGES;
#pragma unroll
            for (int p = 0; p < BM / 64; ++p) {
                const int r = p * 64 + threadIdx.x / 4, c = threadIdx.x % 4 * 4;
                cp_async16(&as[s][r][c], A + r * k + step * BK + c);
            }
#pragma unroll
            for (int p = 0; p < 2; ++p) {
                const int r = p * 8 + threadIdx.x / 32, c = threadIdx.x % 32 * 4;
                cp_async16(&bs[s][r][c], B + (step * BK + r) * n + c);
            }
        }
        cp_async_commit();
    };
    for (int s = 0; s < STAGES - 1; ++s)
        fetch(s);
    float acc[TM][8] = {};
    for (int step = 0; step < steps; ++step) {
        cp_async_wait<STAGES - 2>();
        __syncthreads();
        fetch(step + STAGES - 1);
        const int s = step % STAGES;
#pragma unroll
        for (int kk = 0; kk < BK; ++kk)
#pragma unroll
            for (int i = 0; i < TM; ++i)
#pragma unroll
                for (int j = 0; j < 8; ++j)
                    acc[i][j] += as[s][i * 16 + ty][kk] * bs[s][kk][j / 4 * 64 + tx * 4 + j % 4];
    }
    C += (blockIdx.y * BM + ty) * n + blockIdx.x * BN + tx * 4;
#pragma unroll
    for (int i = 0; i < TM; ++i)
#pragma unroll
        for (int j = 0; j < 8; j += 4)
            *reinterpret_cast<float4 *>(C + i * 16 * n + j * 16) =
                make_float4(acc[i][j], acc[i][j + 1], acc[i][j + 2], acc[i][j + 3]);
}

int main()
{
    const int m = 3072, n = 2048, k = 1024;
    float *A = device_array<float>(m * k), *B = device_array<float>(k * n),
          *C = device_array<float>(m * n);
    simt_shared<<<dim3(n / 32, m / 32), dim3(32, 32)>>>(A, B, C, n, k);
    simt_registers<4><<<dim3(n / 64, m / 64), 256>>>(A, B, C, n, k);
    simt_registers<8><<<dim3(n / 128, m / 128), 256>>>(A, B, C, n, k);
    simt_async<4, 3><<<dim3(n / 128, m / 64), 256>>>(A, B, C, n, k);
    simt_async<8, 2><<<dim3(n / 128, m / 128), 256>>>(A, B, C, n, k);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
