// C (fp32) = A * B transposed, with A and B in fp16: first on wmma, then on mma.sync.
// Architectures: sm_90
#include <cuda_fp16.h>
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

template <bool ASYNC> __device__ __forceinline__ void copy16(void *dst, const void *src)
{
    if constexpr (ASYNC)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(smem_u32(dst)), "l"(src)
                     : "memory");
    else
        *static_cast<uint4 *>(dst) = __ldg(static_cast<const uint4 *>(src));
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

__device__ __forceinline__ void mma_f16(float (&d)[4], const uint32_t (&a)[4], uint32_t b0,
                                        uint32_t b1)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

template <typename Kernel> void allow_shared(Kernel kernel, int bytes)
{
    CUDA_OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

namespace wmma = nvcuda::wmma;
using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

// A warp's MI x NI fragments of C.
template <int MI, int NI> struct Patch {
    FragC acc[MI][NI];

    __device__ __forceinline__ Patch()
    {
#pragma unroll
        for (int i = 0; i < MI; ++i)
#pragma unroll
            for (int j = 0; j < NI; ++j)
                wmma::fill_fragment(acc[i][j], 0.f);
    }

    __device__ __forceinline__ void multiply(const half *A, const half *B, int ld)
    {
        FragA a[MI];
        FragB b;
#pragma unroll
        for (int i = 0; i < MI; ++i)
            wmma::load_matrix_sync(a[i], A + i * 16 * ld, ld);
#pragma unroll
        for (int j = 0; j < NI; ++j) {
            wmma::load_matrix_sync(b, B + j * 16 * ld, ld);
#pragma unroll
            for (int i = 0; i < MI; ++i)
                wmma::mma_sync(acc[i][j], a[i], b, acc[i][j]);
        }
    }

    __device__ __forceinline__ void store(float *C, int n)
    {
#pragma unroll
        for (int i = 0; i < MI; ++i)
#pragma unroll
            for (int j = 0; j < NI; ++j)
                wmma::store_matrix_sync(C + i * 16 * n + j * 16, acc[i][j], n, wmma::mem_row_major);
    }
};

// Four warps load their F x F fragments straight from global memory.
template <int F>
__global__ void __launch_bounds__(128)
    halfmm_wmma_global(const half *A, const half *B, float *C, int n, int k)
{
    const int warp = threadIdx.x / 32, row = (blockIdx.y * 2 + warp / 2) * F * 16,
              col = (blockIdx.x * 2 + warp % 2) * F * 16;
    Patch<F, F> patch;
    for (int k0 = 0; k0 < k; k0 += 16)
        patch.multiply(A + row * k + k0, B + col * k + k0, k);
    patch.store(C + row * n + col, n);
}

// 128 x 128 x 32 tiles in shared memory, with padded rows and then double-buffered by cp.async.
template <int PAD, bool ASYNC>
__global__ void __launch_bounds__(256)
    halfmm_wmma_shared(const half *A, const half *B, float *C, int n, int k)
{
    constexpr int LD = 32 + PAD;
    __shared__ __align__(128) half as[1 + ASYNC][128][LD], bs[1 + ASYNC][128][LD];
    const int warp = threadIdx.x / 32, y = warp / 4 * 64, x = warp % 4 * 32, steps = k / 32;
    auto fetch = [&](int step, int s) {
#pragma unroll
        for (int p = 0; p < 2; ++p) {
            const int r = p * 64 + threadIdx.x / 4, c = threadIdx.x % 4 * 8;
            copy16<ASYNC>(&as[s][r][c], A + (blockIdx.y * 128 + r) * k + step * 32 + c);
            copy16<ASYNC>(&bs[s][r][c], B + (blockIdx.x * 128 + r) * k + step * 32 + c);
        }
    };
    Patch<4, 2> patch;
    if constexpr (ASYNC)
        fetch(0, 0), cp_async_commit();
    for (int step = 0; step < steps; ++step) {
        const int s = ASYNC ? step % 2 : 0;
        if constexpr (ASYNC) {
            if (step + 1 < steps)
                fetch(step + 1, s ^ 1);
            cp_async_commit();
            cp_async_wait<1>();
        } else {
            fetch(step, 0);
        }
        __syncthreads();
#pragma unroll
        for (int kk = 0; kk < 2; ++kk)
            patch.multiply(&as[s][y][kk * 16], &bs[s][x][kk * 16], LD);
        __syncthreads();
    }
    patch.store(C + (blockIdx.y * 128 + y) * n + blockIdx.x * 128 + x, n);
}

// mma.sync fed by ldmatrix from a ring of tiles 64 deep. Warps own 64 x WN outputs.
template <int BM, int BN, int WN, int STAGES, bool SWIZZLE, int MIN_BLOCKS>
__global__ void __launch_bounds__(BM *BN / WN / 2, MIN_BLOCKS)
    halfmm_mma(const half *A, const half *B, float *C, int n, int k)
{
    constexpr int ROWS = BM * BN / WN / 16, STAGE = (BM + BN) * 64, NI = WN / 8;
    extern __shared__ __align__(128) half ring[];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, steps = k / 64;
    const int y = warp / (BN / WN) * 64, x = warp % (BN / WN) * WN;
    auto at = [](int r, int chunk) { return r * 64 + (SWIZZLE ? chunk ^ (r & 7) : chunk) * 8; };
    auto fetch = [&](int step) {
        if (step < steps) {
            half *stage = ring + step % STAGES * STAGE;
            const int r = threadIdx.x / 8, c = threadIdx.x % 8;
#pragma unroll
            for (int p = 0; p < BM / ROWS; ++p)
                copy16<true>(stage + at(p * ROWS + r, c),
                             A + (blockIdx.y * BM + p * ROWS + r) * k + step * 64 + c * 8);
#pragma unroll
            for (int p = 0; p < BN / ROWS; ++p)
                copy16<true>(stage + at(BM + p * ROWS + r, c),
                             B + (blockIdx.x * BN + p * ROWS + r) * k + step * 64 + c * 8);
        }
        cp_async_commit();
    };
    for (int s = 0; s < STAGES - 1; ++s)
        fetch(s);
    float acc[4][NI][4] = {};
    for (int step = 0; step < steps; ++step) {
        cp_async_wait<STAGES - 2>();
        __syncthreads();
        fetch(step + STAGES - 1);
        const half *stage = ring + step % STAGES * STAGE;
#pragma unroll
        for (int kk = 0; kk < 4; ++kk) {
            uint32_t a[4][4], b[4];
#pragma unroll
            for (int i = 0; i < 4; ++i)
                ldmatrix_x4(a[i], stage + at(y + i * 16 + lane % 16, kk * 2 + lane / 16));
#pragma unroll
            for (int j = 0; j < NI / 2; ++j) {
                ldmatrix_x4(b, stage + at(BM + x + j * 16 + lane % 16, kk * 2 + lane / 16));
#pragma unroll
                for (int i = 0; i < 4; ++i) {
                    mma_f16(acc[i][2 * j], a[i], b[0], b[2]);
                    mma_f16(acc[i][2 * j + 1], a[i], b[1], b[3]);
                }
            }
        }
    }
    C += (blockIdx.y * BM + y + lane / 4) * n + blockIdx.x * BN + x + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 8; ++i)
#pragma unroll
        for (int j = 0; j < NI; ++j)
            *reinterpret_cast<float2 *>(C + i * 8 * n + j * 8) =
                make_float2(acc[i / 2][j][i % 2 * 2], acc[i / 2][j][i % 2 * 2 + 1]);
}

template <int BM, int BN, int WN, int STAGES, bool SWIZZLE, int MIN_BLOCKS>
void run_mma(const half *A, const half *B, float *C, int m, int n, int k)
{
    constexpr int bytes = STAGES * (BM + BN) * 128;
    allow_shared(halfmm_mma<BM, BN, WN, STAGES, SWIZZLE, MIN_BLOCKS>, bytes);
    halfmm_mma<BM, BN, WN, STAGES, SWIZZLE, MIN_BLOCKS>
        <<<dim3(n / BN, m / BM), BM * BN / WN / 2, bytes>>>(A, B, C, n, k);
}

int main()
{
    const int m = 3072, n = 2304, k = 1792;
    half *A = device_array<half>(m * k), *B = device_array<half>(n * k);
    float *C = device_array<float>(m * n);
    const dim3 grid(n / 128, m / 128);
    halfmm_wmma_global<1><<<dim3(n / 32, m / 32), 128>>>(A, B, C, n, k);
    halfmm_wmma_global<4><<<grid, 128>>>(A, B, C, n, k);
    halfmm_wmma_shared<0, false><<<grid, 256>>>(A, B, C, n, k);
    halfmm_wmma_shared<8, false><<<grid, 256>>>(A, B, C, n, k);
    halfmm_wmma_shared<8, true><<<grid, 256>>>(A, B, C, n, k);
    run_mma<128, 128, 32, 2, false, 2>(A, B, C, m, n, k);
    run_mma<128, 128, 32, 2, true, 3>(A, B, C, m, n, k); // spills
    run_mma<128, 128, 64, 3, true, 2>(A, B, C, m, n, k);
    run_mma<256, 128, 64, 4, true, 1>(A, B, C, m, n, k);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
