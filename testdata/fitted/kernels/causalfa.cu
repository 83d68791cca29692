// Causal attention on mma.sync, in fp16 with heads of 128. blockIdx.y is the head.
// Architectures: sm_90
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cmath>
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

__device__ __forceinline__ void ldmatrix_x4_trans(uint32_t (&r)[4], const void *p)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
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

__device__ __forceinline__ uint32_t load_pair(const half *p)
{
    return *reinterpret_cast<const uint32_t *>(p);
}

__device__ __forceinline__ uint32_t pack_half2(float lo, float hi)
{
    const half2 v = __floats2half2_rn(lo, hi);
    return *reinterpret_cast<const uint32_t *>(&v);
}

template <typename Kernel> void allow_shared(Kernel kernel, int bytes)
{
    CUDA_OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

constexpr int D = 128;

// Each warp takes 16 queries through tiles of 64 keys. SKIP stops at the diagonal; ASYNC
// double-buffers the tiles and starts the longest blocks of each head first.
template <int WARPS, int PAD, bool SKIP, bool ASYNC, int MIN_BLOCKS>
__global__ void __launch_bounds__(32 * WARPS, MIN_BLOCKS)
    causalfa_mma(const half *Q, const half *K, const half *V, half *O, int seq, float scale)
{
    constexpr int LD = D + PAD, TILE = 64 * LD, BM = 16 * WARPS;
    extern __shared__ __align__(128) half tiles[];
    const int lane = threadIdx.x % 32, head = blockIdx.y * seq * D;
    const int first = (ASYNC ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * BM;
    const int row = first + threadIdx.x / 32 * 16 + lane / 4, at = head + row * D + lane % 4 * 2;
    const int steps = (SKIP ? first + BM : seq) / 64;
    auto fetch = [&](int step, int buffer) {
#pragma unroll
        for (int p = 0; p < 32 / WARPS; ++p) {
            const int r = p * 2 * WARPS + threadIdx.x / 16, c = threadIdx.x % 16 * 8;
            half *dst = tiles + buffer * 2 * TILE + r * LD + c;
            copy16<ASYNC>(dst, K + head + (step * 64 + r) * D + c);
            copy16<ASYNC>(dst + TILE, V + head + (step * 64 + r) * D + c);
        }
    };
    if constexpr (ASYNC)
        fetch(0, 0), cp_async_commit();
    uint32_t q[8][4], b[4];
#pragma unroll
    for (int kk = 0; kk < 8; ++kk)
#pragma unroll
        for (int e = 0; e < 4; ++e)
            q[kk][e] = load_pair(Q + at + e % 2 * 8 * D + kk * 16 + e / 2 * 8);
    float o[16][4] = {}, top[2] = {-INFINITY, -INFINITY}, sum[2] = {};
    for (int step = 0; step < steps; ++step) {
        if constexpr (ASYNC) {
            cp_async_wait<0>();
            __syncthreads();
            if (step + 1 < steps)
                fetch(step + 1, (step + 1) % 2);
            cp_async_commit();
        } else {
            __syncthreads();
            fetch(step, 0);
            __syncthreads();
        }
        const half *ks = tiles + (ASYNC ? step % 2 : 0) * 2 * TILE + lane % 16 * LD + lane / 16 * 8;
        float s[8][4] = {};
#pragma unroll
        for (int kk = 0; kk < 8; ++kk)
#pragma unroll
            for (int j = 0; j < 4; ++j) {
                ldmatrix_x4(b, ks + j * 16 * LD + kk * 16);
                mma_f16(s[2 * j], q[kk], b[0], b[2]);
                mma_f16(s[2 * j + 1], q[kk], b[1], b[3]);
            }
        if (!SKIP || step * 64 >= first) {
#pragma unroll
            for (int j = 0; j < 8; ++j)
#pragma unroll
                for (int e = 0; e < 4; ++e)
                    if (step * 64 + j * 8 + lane % 4 * 2 + e % 2 > row + e / 2 * 8)
                        s[j][e] = -INFINITY;
        }
#pragma unroll
        for (int h = 0; h < 2; ++h) {
            float next = top[h];
#pragma unroll
            for (int j = 0; j < 8; ++j)
                next = fmaxf(next, fmaxf(s[j][2 * h], s[j][2 * h + 1]));
            next = warp_max<4>(next);
            const float fade = exp2f((top[h] - next) * scale), shift = next * scale;
            top[h] = next, sum[h] *= fade;
#pragma unroll
            for (int j = 0; j < 16; ++j) {
                float &p = s[j / 2][2 * h + j % 2];
                p = exp2f(p * scale - shift), sum[h] += p;
                o[j][2 * h] *= fade, o[j][2 * h + 1] *= fade;
            }
        }
#pragma unroll
        for (int kk = 0; kk < 4; ++kk) {
            uint32_t p[4];
#pragma unroll
            for (int e = 0; e < 4; ++e)
                p[e] = pack_half2(s[2 * kk + e / 2][e % 2 * 2], s[2 * kk + e / 2][e % 2 * 2 + 1]);
#pragma unroll
            for (int j = 0; j < 8; ++j) {
                ldmatrix_x4_trans(b, ks + TILE + kk * 16 * LD + j * 16);
                mma_f16(o[2 * j], p, b[0], b[1]);
                mma_f16(o[2 * j + 1], p, b[2], b[3]);
            }
        }
    }
#pragma unroll
    for (int h = 0; h < 2; ++h) {
        const float inverse = 1 / warp_sum<4>(sum[h]);
#pragma unroll
        for (int j = 0; j < 16; ++j)
            *reinterpret_cast<uint32_t *>(O + at + h * 8 * D + j * 8) =
                pack_half2(o[j][2 * h] * inverse, o[j][2 * h + 1] * inverse);
    }
}

template <int WARPS, int PAD, bool SKIP, bool ASYNC, int MIN_BLOCKS>
void run(const half *Q, const half *K, const half *V, half *O, int heads, int seq)
{
    constexpr int bytes = (ASYNC ? 4 : 2) * 64 * (D + PAD) * sizeof(half);
    const float scale = 0.12752f; // log2(e) / sqrt(D)
    allow_shared(causalfa_mma<WARPS, PAD, SKIP, ASYNC, MIN_BLOCKS>, bytes);
    causalfa_mma<WARPS, PAD, SKIP, ASYNC, MIN_BLOCKS>
        <<<dim3(seq / (16 * WARPS), heads), 32 * WARPS, bytes>>>(Q, K, V, O, seq, scale);
}

int main()
{
    const int heads = 24, seq = 2048, count = heads * seq * D;
    half *Q = device_array<half>(count), *K = device_array<half>(count),
         *V = device_array<half>(count), *O = device_array<half>(count);
    run<4, 0, false, false, 2>(Q, K, V, O, heads, seq);
    run<4, 8, false, false, 2>(Q, K, V, O, heads, seq);
    run<4, 8, true, false, 2>(Q, K, V, O, heads, seq);
    run<4, 8, true, false, 4>(Q, K, V, O, heads, seq); // spills
    run<8, 8, true, true, 1>(Q, K, V, O, heads, seq);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
