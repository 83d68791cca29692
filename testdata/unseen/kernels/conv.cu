// A 3 x 3 convolution layer with ReLU as an implicit GEMM on mma.sync: fp16, NHWC, padding 1.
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

__device__ __forceinline__ void cp_async16_or_zero(void *dst, const void *src, bool valid)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(smem_u32(dst)), "l"(src),
                 "r"(valid ? 16 : 0)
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

__device__ __forceinline__ uint32_t pack_half2(float lo, float hi)
{
    const half2 v = __floats2half2_rn(lo, hi);
    return *reinterpret_cast<const uint32_t *>(&v);
}

__device__ __forceinline__ void mma_f16(float (&d)[4], const uint32_t (&a)[4], uint32_t b0,
                                        uint32_t b1)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

constexpr int SIDE = 56, CIN = 128, COUT = 256, BK = 64, STEPS = 9 * CIN / BK;

__device__ __forceinline__ int swizzle(int row, int chunk)
{
    return row * BK + (chunk ^ (row % 8)) * 8;
}

template <bool ASYNC>
__device__ __forceinline__ void copy_or_zero(half *dst, const half *src, bool valid)
{
    if constexpr (ASYNC)
        cp_async16_or_zero(dst, src, valid);
    else
        *reinterpret_cast<uint4 *>(dst) =
            valid ? __ldg(reinterpret_cast<const uint4 *>(src)) : make_uint4(0, 0, 0, 0);
}

// WM x 2 warps compute BM pixels by BN channels. One stage means plain loads, more mean cp.async.
template <int BM, int BN, int WM, int STAGES>
__global__ void __launch_bounds__(64 * WM)
    conv_implicit(const half *in, const half *weights, half *out)
{
    constexpr int MI = BM / WM / 16, NI = BN / 16, PASS = 8 * WM, STAGE = (BM + BN) * BK;
    constexpr bool ASYNC = STAGES > 1;
    extern __shared__ __align__(128) half smem[];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, m0 = warp / 2 * MI * 16,
              n0 = warp % 2 * NI * 8;
    auto fetch = [&](int step) {
        half *stage = smem + step % STAGES * STAGE;
        const int tap = step / (CIN / BK), dy = tap / 3 - 1, dx = tap % 3 - 1,
                  chunk = threadIdx.x % 8;
        const int channel = step % (CIN / BK) * BK + chunk * 8;
#pragma unroll
        for (int p = 0; p < BM / PASS; ++p) {
            const int r = p * PASS + threadIdx.x / 8, pixel = blockIdx.y * BM + r;
            const int x = pixel % SIDE + dx, y = pixel / SIDE % SIDE + dy;
            const bool inside = x >= 0 && x < SIDE && y >= 0 && y < SIDE;
            copy_or_zero<ASYNC>(stage + swizzle(r, chunk),
                                in + (inside ? pixel + dy * SIDE + dx : pixel) * CIN + channel,
                                inside);
        }
#pragma unroll
        for (int p = 0; p < BN / PASS; ++p) {
            const int r = p * PASS + threadIdx.x / 8;
            copy_or_zero<ASYNC>(stage + swizzle(BM + r, chunk),
                                weights + ((blockIdx.x * BN + r) * 9 + tap) * CIN + channel, true);
        }
    };
    for (int s = 0; s < STAGES - 1; ++s) {
        fetch(s);
        cp_async_commit();
    }
    float acc[MI][NI][4] = {};
#pragma unroll 1
    for (int step = 0; step < STEPS; ++step) {
        if constexpr (ASYNC)
            cp_async_wait<STAGES - 2>();
        __syncthreads();
        if (step + STAGES - 1 < STEPS)
            fetch(step + STAGES - 1);
        if constexpr (ASYNC)
            cp_async_commit();
        else
            __syncthreads();
        const half *stage = smem + step % STAGES * STAGE;
#pragma unroll
        for (int c = 0; c < 8; c += 2) {
            uint32_t a[MI][4], b[4];
#pragma unroll
            for (int i = 0; i < MI; ++i)
                ldmatrix_x4(a[i], stage + swizzle(m0 + i * 16 + lane % 16, c + lane / 16));
#pragma unroll
            for (int j = 0; j < NI; j += 2) {
                ldmatrix_x4(b, stage + swizzle(BM + n0 + j * 8 + lane / 16 * 8 + lane % 8,
                                               c + lane / 8 % 2));
#pragma unroll
                for (int i = 0; i < MI; ++i) {
                    mma_f16(acc[i][j], a[i], b[0], b[1]);
                    mma_f16(acc[i][j + 1], a[i], b[2], b[3]);
                }
            }
        }
    }
    out += (blockIdx.y * BM + m0 + lane / 4) * COUT + blockIdx.x * BN + n0 + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 2 * MI; ++i)
#pragma unroll
        for (int j = 0; j < NI; ++j)
            *reinterpret_cast<uint32_t *>(out + i * 8 * COUT + j * 8) = pack_half2(
                fmaxf(acc[i / 2][j][i % 2 * 2], 0.f), fmaxf(acc[i / 2][j][i % 2 * 2 + 1], 0.f));
}

template <int BM, int BN, int WM, int STAGES>
void run(const half *in, const half *weights, half *out, int pixels)
{
    constexpr int bytes = STAGES * (BM + BN) * BK * sizeof(half);
    CUDA_OK(cudaFuncSetAttribute(conv_implicit<BM, BN, WM, STAGES>,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    conv_implicit<BM, BN, WM, STAGES>
        <<<dim3(COUT / BN, pixels / BM), 64 * WM, bytes>>>(in, weights, out);
}

int main()
{
    const int images = 32, pixels = images * SIDE * SIDE;
    half *in = device_array<half>(pixels * CIN), *weights = device_array<half>(COUT * 9 * CIN),
         *out = device_array<half>(pixels * COUT);
    run<32, 32, 2, 1>(in, weights, out, pixels);
    run<128, 64, 4, 1>(in, weights, out, pixels);
    run<64, 64, 2, 2>(in, weights, out, pixels);
    run<128, 128, 2, 3>(in, weights, out, pixels);
    run<256, 128, 4, 4>(in, weights, out, pixels);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
