// Causal attention on mma.sync in bf16, with heads of 128 and four query heads to a key head.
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
constexpr int D = 128, LD = D + 8;

template <int ROWS, int THREADS, bool ASYNC>
__device__ __forceinline__ void load_rows(bf16 *dst, const bf16 *src)
{
#pragma unroll
    for (int p = 0; p < ROWS * 16 / THREADS; ++p) {
        const int r = p * (THREADS / 16) + threadIdx.x / 16, c = threadIdx.x % 16 * 8;
        if constexpr (ASYNC)
            cp_async16(dst + r * LD + c, src + r * D + c);
        else
            *reinterpret_cast<uint4 *>(dst + r * LD + c) =
                __ldg(reinterpret_cast<const uint4 *>(src + r * D + c));
    }
    if constexpr (ASYNC)
        cp_async_commit();
}

template <bool ASYNC> __device__ __forceinline__ void await_rows()
{
    if constexpr (ASYNC)
        cp_async_wait<0>();
    __syncthreads();
}

// A warp owns 16 queries. V loads during the first product, and the next K during the second.
// SKIP leaves out the tiles above the diagonal and starts the longest blocks first.
template <int WARPS, int BN, bool ASYNC, bool SKIP>
__global__ void __launch_bounds__(32 * WARPS)
    causal_flash(const bf16 *__restrict__ Q, const bf16 *K, const bf16 *V, bf16 *out, int seq)
{
    constexpr int BM = 16 * WARPS, THREADS = 32 * WARPS;
    constexpr float SCALE = 0.12751743f; // log2(e) / sqrt(D)
    extern __shared__ __align__(16) bf16 smem[];
    bf16 *ks = smem, *vs = smem + BN * LD;
    const int lane = threadIdx.x % 32,
              first = (SKIP ? gridDim.y - 1 - blockIdx.y : blockIdx.y) * BM;
    const int row = first + threadIdx.x / 32 * 16 + lane / 4, end = SKIP ? first + BM : seq;
    const int at = (blockIdx.x * seq + row) * D + lane % 4 * 2;
    K += blockIdx.x / 4 * seq * D;
    V += blockIdx.x / 4 * seq * D;
    load_rows<BN, THREADS, ASYNC>(ks, K);
    uint32_t q[D / 16][4], b[4];
#pragma unroll
    for (int d = 0; d < D / 16; ++d)
#pragma unroll
        for (int e = 0; e < 4; ++e)
            q[d][e] =
                *reinterpret_cast<const uint32_t *>(Q + at + e % 2 * 8 * D + d * 16 + e / 2 * 8);
    float o[D / 8][4] = {}, top[2] = {-1e30f, -1e30f}, sum[2] = {};
    for (int key = 0; key < end; key += BN) {
        await_rows<ASYNC>();
        load_rows<BN, THREADS, ASYNC>(vs, V + key * D);
        float s[BN / 8][4] = {};
#pragma unroll
        for (int d = 0; d < D / 16; ++d)
#pragma unroll
            for (int j = 0; j < BN / 8; j += 2) {
                ldmatrix_x4(b, ks + (j * 8 + lane / 16 * 8 + lane % 8) * LD + d * 16 +
                                   lane / 8 % 2 * 8);
                mma_bf16(s[j], q[d], b[0], b[1]);
                mma_bf16(s[j + 1], q[d], b[2], b[3]);
            }
        await_rows<ASYNC>();
        if (key + BN < end)
            load_rows<BN, THREADS, ASYNC>(ks, K + (key + BN) * D);
        if (key + BN > first) {
#pragma unroll
            for (int j = 0; j < BN / 8; ++j)
#pragma unroll
                for (int e = 0; e < 4; ++e)
                    if (key + j * 8 + lane % 4 * 2 + e % 2 > row + e / 2 * 8)
                        s[j][e] = -1e30f;
        }
        uint32_t p[BN / 16][4];
#pragma unroll
        for (int r = 0; r < 2; ++r) {
            float m = top[r];
#pragma unroll
            for (int j = 0; j < BN / 8; ++j)
                m = fmaxf(m, fmaxf(s[j][2 * r], s[j][2 * r + 1]));
            m = fmaxf(m, __shfl_xor_sync(0xffffffff, m, 1));
            m = fmaxf(m, __shfl_xor_sync(0xffffffff, m, 2));
            const float shrink = exp2f((top[r] - m) * SCALE), shift = m * SCALE;
            top[r] = m;
            sum[r] *= shrink;
#pragma unroll
            for (int j = 0; j < BN / 8; ++j) {
                const float e0 = exp2f(s[j][2 * r] * SCALE - shift),
                            e1 = exp2f(s[j][2 * r + 1] * SCALE - shift);
                sum[r] += e0 + e1;
                p[j / 2][j % 2 * 2 + r] = pack_bf162(e0, e1);
            }
#pragma unroll
            for (int j = 0; j < D / 8; ++j)
                o[j][2 * r] *= shrink, o[j][2 * r + 1] *= shrink;
        }
#pragma unroll
        for (int i = 0; i < BN / 16; ++i)
#pragma unroll
            for (int j = 0; j < D / 8; j += 2) {
                ldmatrix_x4_trans(b, vs + (i * 16 + lane % 16) * LD + j * 8 + lane / 16 * 8);
                mma_bf16(o[j], p[i], b[0], b[1]);
                mma_bf16(o[j + 1], p[i], b[2], b[3]);
            }
    }
#pragma unroll
    for (int r = 0; r < 2; ++r) {
        sum[r] += __shfl_xor_sync(0xffffffff, sum[r], 1);
        sum[r] += __shfl_xor_sync(0xffffffff, sum[r], 2);
        const float inverse = __fdividef(1.f, sum[r]);
#pragma unroll
        for (int j = 0; j < D / 8; ++j)
            *reinterpret_cast<uint32_t *>(out + at + r * 8 * D + j * 8) =
                pack_bf162(o[j][2 * r] * inverse, o[j][2 * r + 1] * inverse);
    }
}

template <int WARPS, int BN, bool ASYNC, bool SKIP>
void run(const bf16 *Q, const bf16 *K, const bf16 *V, bf16 *out, int heads, int seq)
{
    constexpr int bytes = 2 * BN * LD * sizeof(bf16);
    CUDA_OK(cudaFuncSetAttribute(causal_flash<WARPS, BN, ASYNC, SKIP>,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    causal_flash<WARPS, BN, ASYNC, SKIP>
        <<<dim3(heads, seq / (16 * WARPS)), 32 * WARPS, bytes>>>(Q, K, V, out, seq);
}

int main()
{
    const int heads = 64, seq = 2048, count = heads * seq * D;
    bf16 *Q = device_array<bf16>(count), *K = device_array<bf16>(count / 4),
         *V = device_array<bf16>(count / 4), *out = device_array<bf16>(count);
    run<4, 64, false, false>(Q, K, V, out, heads, seq);
    run<4, 64, false, true>(Q, K, V, out, heads, seq);
    run<2, 32, true, true>(Q, K, V, out, heads, seq);
    run<4, 64, true, true>(Q, K, V, out, heads, seq);
    run<8, 128, true, true>(Q, K, V, out, heads, seq);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
