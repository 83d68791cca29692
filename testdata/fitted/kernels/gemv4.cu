// y += W * x, where W holds 4-bit weights offset by 8, with an fp16 scale for every 128.
// Nibbles i and i + 4 of a word are weights 2i and 2i + 1.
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

__device__ __forceinline__ float warp_sum(float v)
{
#pragma unroll
    for (int d = 16; d > 0; d >>= 1)
        v += __shfl_xor_sync(0xffffffff, v, d);
    return v;
}

__device__ __forceinline__ void fence_proxy_async()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ __forceinline__ void mbar_init(uint64_t *bar, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_u32(bar)), "r"(arrivals)
                 : "memory");
}

// Called by the whole block.
__device__ __forceinline__ void mbar_setup(uint64_t *bars, int count, int arrivals)
{
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        for (int i = 0; i < count; ++i)
            mbar_init(bars + i, arrivals);
        fence_proxy_async();
    }
    __syncthreads();
}

__device__ __forceinline__ void mbar_expect_tx(uint64_t *bar, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_u32(bar)),
                 "r"(bytes)
                 : "memory");
}

__device__ __forceinline__ void mbar_wait(uint64_t *bar, int parity)
{
    asm volatile("{\n"
                 ".reg .pred ready;\n"
                 "RETRY:\n"
                 "mbarrier.try_wait.parity.shared::cta.b64 ready, [%0], %1;\n"
                 "@!ready bra RETRY;\n"
                 "}" ::"r"(smem_u32(bar)),
                 "r"(parity)
                 : "memory");
}

__device__ __forceinline__ void bulk_load(void *dst, const void *src, int bytes, uint64_t *bar)
{
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(smem_u32(dst)),
        "l"(src), "r"(bytes), "r"(smem_u32(bar))
        : "memory");
}

constexpr int K = 8192, WORDS = K / 8, GROUPS = K / 128;

__device__ __forceinline__ float dot_word(uint32_t w, const half *x)
{
    float sum = 0.f;
#pragma unroll
    for (int i = 0; i < 8; ++i)
        sum += float(int((w >> (i / 2 * 4 + i % 2 * 16)) & 15) - 8) * __half2float(x[i]);
    return sum;
}

// A thread per row.
__global__ void gemv4_thread(const uint32_t *W, const half *scales, const half *x, float *y)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.f;
    for (int i = 0; i < WORDS; ++i)
        sum +=
            dot_word(W[row * WORDS + i], x + 8 * i) * __half2float(scales[row * GROUPS + i / 16]);
    y[row] += sum;
}

// A warp per row, a word per lane at a time.
__global__ void gemv4_warp(const uint32_t *W, const half *scales, const half *x, float *y)
{
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float sum = 0.f;
    for (int i = lane; i < WORDS; i += 32)
        sum +=
            dot_word(W[row * WORDS + i], x + 8 * i) * __half2float(scales[row * GROUPS + i / 16]);
    sum = warp_sum(sum);
    if (lane == 0)
        y[row] += sum;
}

struct __align__(16) Inputs {
    uint32_t pair[16];
};

// 32 weights. A nibble placed in the mantissa of 1024 needs no conversion.
__device__ __forceinline__ float dot_packed(uint4 packed, const Inputs &x)
{
    const uint32_t words[4] = {packed.x, packed.y, packed.z, packed.w};
    half2 sum = __float2half2_rn(0.f);
#pragma unroll
    for (int i = 0; i < 16; ++i) {
        const uint32_t bits = ((words[i / 4] >> (i % 4 * 4)) & 0x000f000f) | 0x64006400;
        sum = __hfma2(__hsub2(*reinterpret_cast<const half2 *>(&bits), __float2half2_rn(1032.f)),
                      *reinterpret_cast<const half2 *>(&x.pair[i]), sum);
    }
    return __low2float(sum) + __high2float(sum);
}

// 16-byte loads and half2 arithmetic; a warp uses each piece of x for ROWS rows.
template <int ROWS>
__global__ void __launch_bounds__(128)
    gemv4_packed(const uint4 *__restrict__ W, const half *__restrict__ scales,
                 const Inputs *__restrict__ x, float *y)
{
    const int row = (blockIdx.x * 4 + threadIdx.x / 32) * ROWS, lane = threadIdx.x % 32;
    float sum[ROWS] = {};
#pragma unroll 2
    for (int i = lane; i < K / 32; i += 32) {
        const Inputs in = x[i];
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            sum[r] += dot_packed(W[(row + r) * (K / 32) + i], in) *
                      __half2float(scales[(row + r) * GROUPS + i / 4]);
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        const float total = warp_sum(sum[r]);
        if (lane == 0)
            y[row + r] += total;
    }
}

// Persistent blocks keep x in registers and stream four rows at a time by bulk copies.
template <int STAGES>
__global__ void __launch_bounds__(256)
    gemv4_bulk(const uint4 *W, const half *scales, const Inputs *x, float *y, int rows)
{
    __shared__ __align__(128) uint4 ws[STAGES][4][K / 32];
    __shared__ __align__(16) half ss[STAGES][4][GROUPS];
    __shared__ uint64_t full[STAGES];
    const int t = threadIdx.x, stride = 4 * gridDim.x;
    mbar_setup(full, STAGES, 1);
    auto fetch = [&](int s, int row) {
        if (t != 0 || row >= rows)
            return;
        mbar_expect_tx(&full[s], sizeof(ws[0]) + sizeof(ss[0]));
        bulk_load(ws[s], W + row * (K / 32), sizeof(ws[0]), &full[s]);
        bulk_load(ss[s], scales + row * GROUPS, sizeof(ss[0]), &full[s]);
    };
    for (int s = 0; s < STAGES; ++s)
        fetch(s, 4 * blockIdx.x + s * stride);
    const Inputs in = x[t];
    for (int row = 4 * blockIdx.x, step = 0; row < rows; row += stride, ++step) {
        const int s = step % STAGES;
        mbar_wait(&full[s], step / STAGES % 2);
#pragma unroll
        for (int r = 0; r < 4; ++r) {
            const float total =
                warp_sum(dot_packed(ws[s][r][t], in) * __half2float(ss[s][r][t / 4]));
            if (t % 32 == 0)
                atomicAdd(y + row + r, total);
        }
        __syncthreads();
        fetch(s, row + STAGES * stride);
    }
}

int main()
{
    const int rows = 28672;
    uint32_t *W = device_array<uint32_t>(rows * WORDS);
    half *scales = device_array<half>(rows * GROUPS), *x = device_array<half>(K);
    float *y = device_array<float>(rows);
    gemv4_thread<<<rows / 128, 128>>>(W, scales, x, y);
    gemv4_warp<<<rows / 8, 256>>>(W, scales, x, y);
    gemv4_packed<1><<<rows / 4, 128>>>((uint4 *)W, scales, (Inputs *)x, y);
    gemv4_packed<4><<<rows / 16, 128>>>((uint4 *)W, scales, (Inputs *)x, y);
    gemv4_bulk<2><<<132 * 4, 256>>>((uint4 *)W, scales, (Inputs *)x, y, rows);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
