// C = A * B transposed in tf32, with a small output and a long sum. C starts at zero.
// Architectures: sm_90
#include <cuda_runtime.h>
#include <mma.h>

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

__device__ __forceinline__ void mma_tf32(float (&d)[4], const uint32_t (&a)[4], uint32_t b0,
                                         uint32_t b1)
{
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

namespace wmma = nvcuda::wmma;
constexpr int BK = 32, LD = BK + 4;

// Each warp loads wmma fragments straight from global memory for 32 x 32 outputs.
__global__ void __launch_bounds__(128)
    tfgemm_wmma(const float *A, const float *B, float *C, int n, int k)
{
    const int warp = threadIdx.x / 32, row = blockIdx.y * 64 + warp / 2 * 32,
              col = blockIdx.x * 64 + warp % 2 * 32;
    wmma::fragment<wmma::accumulator, 16, 16, 8, float> acc[2][2];
#pragma unroll
    for (int i = 0; i < 4; ++i)
        wmma::fill_fragment(acc[i / 2][i % 2], 0.f);
    for (int k0 = 0; k0 < k; k0 += 8) {
        wmma::fragment<wmma::matrix_a, 16, 16, 8, wmma::precision::tf32, wmma::row_major> a[2];
        wmma::fragment<wmma::matrix_b, 16, 16, 8, wmma::precision::tf32, wmma::col_major> b[2];
#pragma unroll
        for (int i = 0; i < 2; ++i) {
            wmma::load_matrix_sync(a[i], A + (row + 16 * i) * k + k0, k);
            wmma::load_matrix_sync(b[i], B + (col + 16 * i) * k + k0, k);
        }
#pragma unroll
        for (int i = 0; i < 4; ++i)
            wmma::mma_sync(acc[i / 2][i % 2], a[i / 2], b[i % 2], acc[i / 2][i % 2]);
    }
#pragma unroll
    for (int i = 0; i < 4; ++i)
        wmma::store_matrix_sync(C + (row + i / 2 * 16) * n + col + i % 2 * 16, acc[i / 2][i % 2], n,
                                wmma::mem_row_major);
}

// Four warps on a SIDE x SIDE tile. One stage means plain loads, more mean cp.async.
// SPLIT blocks share the sum of a tile and add their parts atomically.
template <int SIDE, int STAGES, int SPLIT>
__global__ void __launch_bounds__(128)
    tfgemm_mma(const float *__restrict__ A, const float *__restrict__ B, float *C, int n, int k)
{
    constexpr int MI = SIDE / 32, NI = SIDE / 16, STAGE = 2 * SIDE * LD;
    extern __shared__ __align__(16) float smem[];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, steps = k / SPLIT / BK;
    const int row = warp / 2 * (SIDE / 2) + lane / 4, col = warp % 2 * (SIDE / 2);
    A += blockIdx.y * SIDE * k + blockIdx.z * (k / SPLIT);
    B += blockIdx.x * SIDE * k + blockIdx.z * (k / SPLIT);
    auto fetch = [&](int step) {
#pragma unroll
        for (int p = 0; p < SIDE / 16; ++p) {
            const int r = p * 16 + threadIdx.x / 8, c = threadIdx.x % 8 * 4,
                      from = r * k + step * BK + c;
            float *to = smem + step % STAGES * STAGE + r * LD + c;
            if constexpr (STAGES > 1) {
                cp_async16(to, A + from);
                cp_async16(to + SIDE * LD, B + from);
            } else {
                *reinterpret_cast<float4 *>(to) = *reinterpret_cast<const float4 *>(A + from);
                *reinterpret_cast<float4 *>(to + SIDE * LD) =
                    *reinterpret_cast<const float4 *>(B + from);
            }
        }
    };
    for (int s = 0; s < STAGES - 1; ++s) {
        fetch(s);
        cp_async_commit();
    }
    float acc[MI][NI][4] = {};
    for (int step = 0; step < steps; ++step) {
        if constexpr (STAGES > 1)
            cp_async_wait<STAGES - 2>();
        __syncthreads();
        if (step + STAGES - 1 < steps)
            fetch(step + STAGES - 1);
        if constexpr (STAGES > 1)
            cp_async_commit();
        else
            __syncthreads();
        const float *as = smem + step % STAGES * STAGE + row * LD + lane % 4;
        const float *bs = smem + step % STAGES * STAGE + (SIDE + col + lane / 4) * LD + lane % 4;
#pragma unroll
        for (int kk = 0; kk < BK; kk += 8) {
            uint32_t a[MI][4];
#pragma unroll
            for (int i = 0; i < MI; ++i)
#pragma unroll
                for (int e = 0; e < 4; ++e)
                    a[i][e] = __float_as_uint(as[(i * 16 + e % 2 * 8) * LD + kk + e / 2 * 4]);
#pragma unroll
            for (int j = 0; j < NI; ++j) {
                const uint32_t b0 = __float_as_uint(bs[j * 8 * LD + kk]),
                               b1 = __float_as_uint(bs[j * 8 * LD + kk + 4]);
#pragma unroll
                for (int i = 0; i < MI; ++i)
                    mma_tf32(acc[i][j], a[i], b0, b1);
            }
        }
    }
    C += (blockIdx.y * SIDE + row) * n + blockIdx.x * SIDE + col + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < MI; ++i)
#pragma unroll
        for (int j = 0; j < NI; ++j)
#pragma unroll
            for (int e = 0; e < 4; ++e) {
                float *to = C + (i * 16 + e / 2 * 8) * n + j * 8 + e % 2;
                if constexpr (SPLIT > 1)
                    atomicAdd(to, acc[i][j][e]);
                else
                    *to = acc[i][j][e];
            }
}

template <int SIDE, int STAGES, int SPLIT>
void run(const float *A, const float *B, float *C, int m, int n, int k)
{
    constexpr int bytes = STAGES * 2 * SIDE * LD * sizeof(float);
    CUDA_OK(cudaMemset(C, 0, sizeof(float) * m * n));
    CUDA_OK(cudaFuncSetAttribute(tfgemm_mma<SIDE, STAGES, SPLIT>,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    tfgemm_mma<SIDE, STAGES, SPLIT><<<dim3(n / SIDE, m / SIDE, SPLIT), 128, bytes>>>(A, B, C, n, k);
}

int main()
{
    const int m = 1024, n = 1024, k = 12288;
    float *A = device_array<float>(m * k), *B = device_array<float>(n * k),
          *C = device_array<float>(m * n);
    tfgemm_wmma<<<dim3(n / 64, m / 64), 128>>>(A, B, C, n, k);
    run<64, 1, 1>(A, B, C, m, n, k);
    run<64, 4, 1>(A, B, C, m, n, k);
    run<128, 3, 1>(A, B, C, m, n, k);
    run<128, 3, 4>(A, B, C, m, n, k);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
