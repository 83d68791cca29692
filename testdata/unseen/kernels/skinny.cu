// Y += scale * W * X transposed for 16 tokens: W is 8-bit with an offset of 128, X is fp16.
// Architectures: sm_90
#include <cuda_fp16.h>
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

__device__ __forceinline__ void mma_f16(float (&d)[4], const uint32_t (&a)[4], uint32_t b0,
                                        uint32_t b1)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

constexpr int TOKENS = 16;

// Two bytes of a word as a half2, by way of the mantissa of 1024.
__device__ __forceinline__ uint32_t widen(uint32_t word, int selector)
{
    const uint32_t bits = __byte_perm(word, 0x64646464, selector);
    const half2 v = __hsub2(*reinterpret_cast<const half2 *>(&bits), __float2half2_rn(1152.f));
    return *reinterpret_cast<const uint32_t *>(&v);
}

// 16 rows by 64 columns. A lane takes 16 consecutive columns of both operands, which only
// reorders the sum.
__device__ __forceinline__ void multiply(float (&acc)[2][4], const uint8_t *w, int ldw,
                                         const half *x, int ldx)
{
    const int lane = threadIdx.x % 32;
    w += lane / 4 * ldw + lane % 4 * 16;
    x += lane / 4 * ldx + lane % 4 * 16;
    const uint4 u = *reinterpret_cast<const uint4 *>(w),
                v = *reinterpret_cast<const uint4 *>(w + 8 * ldw);
    const uint32_t upper[4] = {u.x, u.y, u.z, u.w}, lower[4] = {v.x, v.y, v.z, v.w};
    uint32_t a[4][4];
#pragma unroll
    for (int i = 0; i < 4; ++i)
#pragma unroll
        for (int e = 0; e < 4; ++e)
            a[i][e] = widen(e % 2 ? lower[i] : upper[i], e / 2 ? 0x4342 : 0x4140);
#pragma unroll
    for (int h = 0; h < 2; ++h)
#pragma unroll
        for (int j = 0; j < 2; ++j) {
            const uint4 b = *reinterpret_cast<const uint4 *>(x + j * 8 * ldx + h * 8);
            mma_f16(acc[j], a[2 * h], b.x, b.y);
            mma_f16(acc[j], a[2 * h + 1], b.z, b.w);
        }
}

__device__ __forceinline__ void add_result(const float (&acc)[2][4], const float *scale, float *Y)
{
    const int lane = threadIdx.x % 32, row = blockIdx.x * 64 + threadIdx.x / 32 * 16 + lane / 4;
#pragma unroll
    for (int j = 0; j < 2; ++j)
#pragma unroll
        for (int e = 0; e < 4; ++e)
            atomicAdd(Y + (row + e / 2 * 8) * TOKENS + j * 8 + lane % 4 * 2 + e % 2,
                      acc[j][e] * __ldg(scale + row + e / 2 * 8));
}

// Fragments come straight from global memory; SPLIT blocks share the sum of 64 rows.
template <int SPLIT>
__global__ void __launch_bounds__(128)
    skinny_direct(const uint8_t *__restrict__ W, const half *__restrict__ X, const float *scale,
                  float *Y, int k)
{
    W += (blockIdx.x * 64 + threadIdx.x / 32 * 16) * k + blockIdx.y * (k / SPLIT);
    X += blockIdx.y * (k / SPLIT);
    float acc[2][4] = {};
#pragma unroll 2
    for (int k0 = 0; k0 < k / SPLIT; k0 += 64)
        multiply(acc, W + k0, k, X + k0, k);
    add_result(acc, scale, Y);
}

// Both operands pass through a cp.async ring, 128 columns to a stage.
template <int SPLIT, int STAGES>
__global__ void __launch_bounds__(128)
    skinny_ring(const uint8_t *W, const half *X, const float *scale, float *Y, int k)
{
    constexpr int BK = 128, LDW = BK + 64, LDX = BK + 8, STAGE = 64 * LDW + TOKENS * LDX * 2;
    extern __shared__ __align__(16) uint8_t smem[];
    const int t = threadIdx.x, steps = k / SPLIT / BK;
    W += blockIdx.x * 64 * k + blockIdx.y * (k / SPLIT);
    X += blockIdx.y * (k / SPLIT);
    auto fetch = [&](int step) {
        if (step < steps) {
            uint8_t *ws = smem + step % STAGES * STAGE;
            half *xs = reinterpret_cast<half *>(ws + 64 * LDW);
#pragma unroll
            for (int p = 0; p < 4; ++p)
                cp_async16(ws + (p * 16 + t / 8) * LDW + t % 8 * 16,
                           W + (p * 16 + t / 8) * k + step * BK + t % 8 * 16);
#pragma unroll
            for (int p = 0; p < 2; ++p)
                cp_async16(xs + (p * 8 + t / 16) * LDX + t % 16 * 8,
                           X + (p * 8 + t / 16) * k + step * BK + t % 16 * 8);
        }
        cp_async_commit();
    };
    for (int s = 0; s < STAGES - 1; ++s)
        fetch(s);
    float acc[2][4] = {};
    for (int step = 0; step < steps; ++step) {
        cp_async_wait<STAGES - 2>();
        __syncthreads();
        fetch(step + STAGES - 1);
        const uint8_t *ws = smem + step % STAGES * STAGE;
        const half *xs = reinterpret_cast<const half *>(ws + 64 * LDW);
#pragma unroll
        for (int k0 = 0; k0 < BK; k0 += 64)
            multiply(acc, ws + t / 32 * 16 * LDW + k0, LDW, xs + k0, LDX);
    }
    add_result(acc, scale, Y);
}

template <int SPLIT, int STAGES>
void run_ring(const uint8_t *W, const half *X, const float *scale, float *Y, int n, int k)
{
    constexpr int bytes = STAGES * (64 * 192 + TOKENS * 136 * 2);
    CUDA_OK(cudaFuncSetAttribute(skinny_ring<SPLIT, STAGES>,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    skinny_ring<SPLIT, STAGES><<<dim3(n / 64, SPLIT), 128, bytes>>>(W, X, scale, Y, k);
}

int main()
{
    const int n = 8192, k = 22528;
    uint8_t *W = device_array<uint8_t>(n * k);
    half *X = device_array<half>(TOKENS * k);
    float *scale = device_array<float>(n), *Y = device_array<float>(n * TOKENS);
    skinny_direct<1><<<dim3(n / 64, 1), 128>>>(W, X, scale, Y, k);
    skinny_direct<8><<<dim3(n / 64, 8), 128>>>(W, X, scale, Y, k);
    run_ring<1, 2>(W, X, scale, Y, n, k);
    run_ring<1, 8>(W, X, scale, Y, n, k);
    run_ring<4, 3>(W, X, scale, Y, n, k);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
