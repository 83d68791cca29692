// C = A * B in bf16 on mma.sync, with fp32 sums; all three matrices are row-major.
// Architectures: sm_90
#include <cuda_bf16.h>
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

__device__ __forceinline__ void ldmatrix_x4(uint32_t (&r)[4], const void *p)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(smem_u32(p))
                 : "memory");
}

__device__ __forceinline__ void ldmatrix_x4_trans(uint32_t (&r)[4], const void *p)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(smem_u32(p))
                 : "memory");
}

__device__ __forceinline__ uint32_t pack_bf162(float lo, float hi)
{
    const __nv_bfloat162 v = __floats2bfloat162_rn(lo, hi);
    return *reinterpret_cast<const uint32_t *>(&v);
}

__device__ __forceinline__ void mma_bf16(float (&d)[4], const uint32_t (&a)[4], uint32_t b0,
                                         uint32_t b1)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

using bf16 = __nv_bfloat16;

// A block of WM x WN warps computes BM x BN outputs. Shared rows are padded by 16 bytes.
template <int BM, int BN, int BK, int WM, int WN> struct Tile {
    static constexpr int THREADS = 32 * WM * WN, MI = BM / WM / 16, NI = BN / WN / 8;
    static constexpr int LDA = BK + 8, LDB = BN + 8, ELEMENTS = BM * LDA + BK * LDB;

    template <bool ASYNC> static __device__ __forceinline__ void copy(bf16 *dst, const bf16 *src)
    {
        if constexpr (ASYNC)
            cp_async16(dst, src);
        else
            *reinterpret_cast<uint4 *>(dst) = __ldg(reinterpret_cast<const uint4 *>(src));
    }

    template <bool ASYNC>
    static __device__ __forceinline__ void load(bf16 *stage, const bf16 *A, const bf16 *B, int n,
                                                int k, int k0)
    {
#pragma unroll
        for (int p = 0; p < BM * BK / 8 / THREADS; ++p) {
            const int i = p * THREADS + threadIdx.x, r = i / (BK / 8), c = i % (BK / 8) * 8;
            copy<ASYNC>(stage + r * LDA + c, A + (blockIdx.y * BM + r) * k + k0 + c);
        }
#pragma unroll
        for (int p = 0; p < BK * BN / 8 / THREADS; ++p) {
            const int i = p * THREADS + threadIdx.x, r = i / (BN / 8), c = i % (BN / 8) * 8;
            copy<ASYNC>(stage + BM * LDA + r * LDB + c, B + (k0 + r) * n + blockIdx.x * BN + c);
        }
    }

    static __device__ __forceinline__ void multiply(float (&acc)[MI][NI][4], const bf16 *stage)
    {
        const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
        const bf16 *as = stage + (warp / WN * MI * 16 + lane % 16) * LDA + lane / 16 * 8;
        const bf16 *bs = stage + BM * LDA + lane % 16 * LDB + warp % WN * NI * 8 + lane / 16 * 8;
#pragma unroll
        for (int kk = 0; kk < BK; kk += 16) {
            uint32_t a[MI][4], b[4];
#pragma unroll
            for (int i = 0; i < MI; ++i)
                ldmatrix_x4(a[i], as + i * 16 * LDA + kk);
#pragma unroll
            for (int j = 0; j < NI; j += 2) {
                ldmatrix_x4_trans(b, bs + kk * LDB + j * 8);
#pragma unroll
                for (int i = 0; i < MI; ++i) {
                    mma_bf16(acc[i][j], a[i], b[0], b[1]);
                    mma_bf16(acc[i][j + 1], a[i], b[2], b[3]);
                }
            }
        }
    }

    static __device__ __forceinline__ void store(const float (&acc)[MI][NI][4], bf16 *C, int n)
    {
        const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
        C += (blockIdx.y * BM + warp / WN * MI * 16 + lane / 4) * n + blockIdx.x * BN +
             warp % WN * NI * 8 + lane % 4 * 2;
#pragma unroll
        for (int i = 0; i < 2 * MI; ++i)
#pragma unroll
            for (int j = 0; j < NI; ++j)
                *reinterpret_cast<uint32_t *>(C + i * 8 * n + j * 8) =
                    pack_bf162(acc[i / 2][j][i % 2 * 2], acc[i / 2][j][i % 2 * 2 + 1]);
    }
};

// Load, wait, multiply: nothing overlaps within a block.
template <int BM, int BN, int BK, int WM, int WN>
__global__ void __launch_bounds__(32 * WM * WN)
    bfgemm_plain(const bf16 *A, const bf16 *B, bf16 *C, int n, int k)
{
    using T = Tile<BM, BN, BK, WM, WN>;
    __shared__ __align__(16) bf16 stage[T::ELEMENTS];
    float acc[T::MI][T::NI][4] = {};
    for (int k0 = 0; k0 < k; k0 += BK) {
        T::template load<false>(stage, A, B, n, k, k0);
        __syncthreads();
        T::multiply(acc, stage);
        __syncthreads();
    }
    T::store(acc, C, n);
}

// cp.async keeps STAGES - 1 tiles in flight.
template <int BM, int BN, int BK, int WM, int WN, int STAGES>
__global__ void __launch_bounds__(32 * WM * WN)
    bfgemm_pipelined(const bf16 *A, const bf16 *B, bf16 *C, int n, int k)
{
    using T = Tile<BM, BN, BK, WM, WN>;
    extern __shared__ __align__(16) bf16 ring[];
    const int steps = k / BK;
    for (int s = 0; s < STAGES - 1; ++s) {
        T::template load<true>(ring + s * T::ELEMENTS, A, B, n, k, s * BK);
        cp_async_commit();
    }
    float acc[T::MI][T::NI][4] = {};
    for (int step = 0; step < steps; ++step) {
        cp_async_wait<STAGES - 2>();
        __syncthreads();
        const int next = step + STAGES - 1;
        if (next < steps)
            T::template load<true>(ring + next % STAGES * T::ELEMENTS, A, B, n, k, next * BK);
        cp_async_commit();
        T::multiply(acc, ring + step % STAGES * T::ELEMENTS);
    }
    T::store(acc, C, n);
}

template <int BM, int BN, int BK, int WM, int WN, int STAGES>
void run_pipelined(const bf16 *A, const bf16 *B, bf16 *C, int m, int n, int k)
{
    constexpr int bytes = STAGES * Tile<BM, BN, BK, WM, WN>::ELEMENTS * sizeof(bf16);
    CUDA_OK(cudaFuncSetAttribute(bfgemm_pipelined<BM, BN, BK, WM, WN, STAGES>,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    bfgemm_pipelined<BM, BN, BK, WM, WN, STAGES>
        <<<dim3(n / BN, m / BM), 32 * WM * WN, bytes>>>(A, B, C, n, k);
}

int main()
{
    const int m = 2048, n = 5120, k = 2560;
    bf16 *A = device_array<bf16>(m * k), *B = device_array<bf16>(k * n),
         *C = device_array<bf16>(m * n);
    bfgemm_plain<64, 64, 32, 2, 2><<<dim3(n / 64, m / 64), 128>>>(A, B, C, n, k);
    bfgemm_plain<128, 128, 32, 2, 4><<<dim3(n / 128, m / 128), 256>>>(A, B, C, n, k);
    run_pipelined<64, 64, 32, 2, 2, 3>(A, B, C, m, n, k);
    run_pipelined<128, 128, 32, 2, 4, 2>(A, B, C, m, n, k);
    run_pipelined<128, 128, 32, 2, 2, 4>(A, B, C, m, n, k);
    run_pipelined<128, 256, 64, 2, 4, 3>(A, B, C, m, n, k);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
