// Y = gelu(X * W transposed + bias) in bf16 on wgmma. The sum is short, so the epilogue matters.
// Architectures: sm_90a
#include <cuda.h>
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

static CUtensorMap encode_map(CUtensorMapDataType type, int rank, void *base,
                              const cuuint64_t *dims, const cuuint64_t *strides,
                              const cuuint32_t *box, CUtensorMapSwizzle swizzle)
{
    void *entry = nullptr;
    CUDA_OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &entry, 12000,
                                             cudaEnableDefault, nullptr));
    const auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(entry);
    const cuuint32_t ones[3] = {1, 1, 1};
    CUtensorMap map;
    if (encode(&map, type, rank, base, dims, strides, box, ones, CU_TENSOR_MAP_INTERLEAVE_NONE,
               swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
        std::fprintf(stderr, "cuTensorMapEncodeTiled failed\n");
        std::exit(EXIT_FAILURE);
    }
    return map;
}

// A row-major matrix, moved in swizzled boxes of box_rows rows of 128 bytes.
template <typename T>
CUtensorMap swizzled_map(CUtensorMapDataType type, T *base, int rows, int cols, int box_rows)
{
    const cuuint64_t dims[2] = {cuuint64_t(cols), cuuint64_t(rows)};
    const cuuint64_t strides[1] = {cols * sizeof(T)};
    const cuuint32_t box[2] = {128 / sizeof(T), cuuint32_t(box_rows)};
    return encode_map(type, 2, base, dims, strides, box, CU_TENSOR_MAP_SWIZZLE_128B);
}

__device__ __forceinline__ uint32_t smem_u32(const void *p)
{
    return static_cast<uint32_t>(__cvta_generic_to_shared(p));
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

__device__ __forceinline__ void mbar_arrive(uint64_t *bar)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(smem_u32(bar)) : "memory");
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

__device__ __forceinline__ void bulk_commit()
{
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

template <int PENDING> __device__ __forceinline__ void bulk_wait_read()
{
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}

__device__ __forceinline__ void tma_load_2d(void *dst, const CUtensorMap *map, int x, int y,
                                            uint64_t *bar)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3}], [%4];" ::"r"(smem_u32(dst)),
                 "l"(map), "r"(x), "r"(y), "r"(smem_u32(bar))
                 : "memory");
}

__device__ __forceinline__ void tma_store_2d(const CUtensorMap *map, int x, int y, const void *src)
{
    asm volatile(
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(map),
        "r"(x), "r"(y), "r"(smem_u32(src))
        : "memory");
}

__device__ __forceinline__ uint32_t pack_bf162(float lo, float hi)
{
    const __nv_bfloat162 v = __floats2bfloat162_rn(lo, hi);
    return *reinterpret_cast<const uint32_t *>(&v);
}

__device__ __forceinline__ float fast_tanh(float x)
{
    float y;
    asm("tanh.approx.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

__device__ __forceinline__ void wgmma_fence()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ __forceinline__ void wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int PENDING> __device__ __forceinline__ void wgmma_wait()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Stops the compiler from moving uses of the accumulators across this point.
template <int COUNT> __device__ __forceinline__ void fence_registers(float (&d)[COUNT])
{
#pragma unroll
    for (int i = 0; i < COUNT; ++i)
        asm volatile("" : "+f"(d[i])::"memory");
}

// A K-major operand with the 128-byte swizzle: groups of 8 rows lie 1024 bytes apart.
__device__ __forceinline__ uint64_t smem_desc(const void *p)
{
    const uint64_t start = (smem_u32(p) >> 4) & 0x3fff, leading = 1, stride = 1024 >> 4, mode = 1;
    return start | (leading << 16) | (stride << 32) | (mode << 62);
}

#define REGS8(d, i)                                                                                \
    "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]),    \
        "+f"(d[i + 6]), "+f"(d[i + 7])

#define REGS32(d, i) REGS8(d, i), REGS8(d, i + 8), REGS8(d, i + 16), REGS8(d, i + 24)

__device__ __forceinline__ void wgmma_bf16(float (&d)[32], uint64_t a, uint64_t b,
                                           int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %34, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31"
                 "}, %32, %33, p, 1, 1, 0, 0;\n}"
                 : REGS32(d, 0)
                 : "l"(a), "l"(b), "r"(accumulate));
}

__device__ __forceinline__ void wgmma_bf16(float (&d)[64], uint64_t a, uint64_t b,
                                           int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %66, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, "
                 "%40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, "
                 "%56, %57, %58, %59, %60, %61, %62, %63"
                 "}, %64, %65, p, 1, 1, 0, 0;\n}"
                 : REGS32(d, 0), REGS32(d, 32)
                 : "l"(a), "l"(b), "r"(accumulate));
}

__device__ __forceinline__ void wgmma_bf16(float (&d)[128], uint64_t a, uint64_t b,
                                           int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %130, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, "
                 "%40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, "
                 "%56, %57, %58, %59, %60, %61, %62, %63, "
                 "%64, %65, %66, %67, %68, %69, %70, %71, "
                 "%72, %73, %74, %75, %76, %77, %78, %79, "
                 "%80, %81, %82, %83, %84, %85, %86, %87, "
                 "%88, %89, %90, %91, %92, %93, %94, %95, "
                 "%96, %97, %98, %99, %100, %101, %102, %103, "
                 "%104, %105, %106, %107, %108, %109, %110, %111, "
                 "%112, %113, %114, %115, %116, %117, %118, %119, "
                 "%120, %121, %122, %123, %124, %125, %126, %127"
                 "}, %128, %129, p, 1, 1, 0, 0;\n}"
                 : REGS32(d, 0), REGS32(d, 32), REGS32(d, 64), REGS32(d, 96)
                 : "l"(a), "l"(b), "r"(accumulate));
}

using bf16 = __nv_bfloat16;
constexpr int BK = 64;

__device__ __forceinline__ float gelu(float x)
{
    return 0.5f * x * (1.f + fast_tanh(x * (0.79788456f + 0.03567741f * x * x)));
}

__device__ __forceinline__ void sync_warpgroup(int group)
{
    asm volatile("bar.sync %0, 128;" ::"r"(group + 1) : "memory");
}

// A producer warp feeds BM / 64 warpgroups, each of which keeps one batch of wgmmas in flight.
// BLOCKS > 0 makes the grid persistent. STAGED sends the output through shared memory and TMA.
template <int BM, int BN, int STAGES, int BLOCKS, bool STAGED>
__global__ void __launch_bounds__(2 * BM + 32)
    mlp_wgmma(const __grid_constant__ CUtensorMap X, const __grid_constant__ CUtensorMap W,
              const __grid_constant__ CUtensorMap Ymap, const float *__restrict__ bias,
              bf16 *__restrict__ Y, int m, int n, int k)
{
    constexpr int STAGE = (BM + BN) * BK;
    extern __shared__ __align__(1024) bf16 smem[];
    __shared__ uint64_t full[STAGES], empty[STAGES];
    const int steps = k / BK, across = n / BN, tiles = m / BM * across;
    const int group = threadIdx.x / 128, lane = threadIdx.x % 32,
              r = threadIdx.x / 32 % 4 * 16 + lane / 4;
    mbar_setup(full, STAGES, 1);
    mbar_setup(empty, STAGES, BM / 16);
    unsigned turn = 0;
    if (group == BM / 64) {
        if (lane == 0)
            for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x)
                for (int step = 0; step < steps; ++step, ++turn) {
                    const int s = turn % STAGES;
                    mbar_wait(&empty[s], (turn / STAGES + 1) % 2);
                    mbar_expect_tx(&full[s], STAGE * sizeof(bf16));
                    tma_load_2d(smem + s * STAGE, &X, step * BK, tile / across * BM, &full[s]);
                    tma_load_2d(smem + s * STAGE + BM * BK, &W, step * BK, tile % across * BN,
                                &full[s]);
                }
        return;
    }
    bf16 *staging = smem + STAGES * STAGE + group * 64 * BN;
    const bool leader = threadIdx.x % 128 == 0;
    for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        float acc[BN / 2] = {};
        fence_registers(acc);
        for (int step = 0; step < steps; ++step, ++turn) {
            const bf16 *stage = smem + turn % STAGES * STAGE;
            mbar_wait(&full[turn % STAGES], turn / STAGES % 2);
            wgmma_fence();
#pragma unroll
            for (int kk = 0; kk < BK; kk += 16)
                wgmma_bf16(acc, smem_desc(stage + group * 64 * BK + kk),
                           smem_desc(stage + BM * BK + kk));
            wgmma_commit();
            wgmma_wait<1>();
            if (step > 0 && lane == 0)
                mbar_arrive(&empty[(turn - 1) % STAGES]);
        }
        wgmma_wait<0>();
        fence_registers(acc);
        if (lane == 0)
            mbar_arrive(&empty[(turn - 1) % STAGES]);

        const int row = tile / across * BM + group * 64, col = tile % across * BN;
        if constexpr (STAGED) {
            if (leader)
                bulk_wait_read<0>();
            sync_warpgroup(group);
        }
#pragma unroll
        for (int j = 0; j < BN / 8; ++j) {
            const float2 b = *reinterpret_cast<const float2 *>(bias + col + j * 8 + lane % 4 * 2);
#pragma unroll
            for (int h = 0; h < 2; ++h) {
                bf16 *to = STAGED
                               ? staging + (j / 8 * 64 + r + 8 * h) * 64 + ((j % 8) ^ (r % 8)) * 8
                               : Y + (row + r + 8 * h) * n + col + j * 8;
                reinterpret_cast<uint32_t *>(to)[lane % 4] =
                    pack_bf162(gelu(acc[4 * j + 2 * h] + b.x), gelu(acc[4 * j + 2 * h + 1] + b.y));
            }
        }
        if constexpr (STAGED) {
            fence_proxy_async();
            sync_warpgroup(group);
            if (leader) {
                for (int p = 0; p < BN / 64; ++p)
                    tma_store_2d(&Ymap, col + p * 64, row, staging + p * 64 * 64);
                bulk_commit();
            }
        }
    }
    if (STAGED && leader)
        bulk_wait_read<0>();
}

template <int BM, int BN, int STAGES, int BLOCKS, bool STAGED>
void run(bf16 *X, bf16 *W, const float *bias, bf16 *Y, int m, int n, int k)
{
    constexpr int bytes = (STAGES * (BM + BN) * BK + (STAGED ? BM * BN : 0)) * sizeof(bf16);
    static_assert(STAGES >= 2 && bytes <= 226 * 1024);
    const CUtensorMap x = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, X, m, k, BM);
    const CUtensorMap w = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, W, n, k, BN);
    const CUtensorMap y = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, Y, m, n, 64);
    const int grid = BLOCKS > 0 ? BLOCKS : m / BM * (n / BN);
    CUDA_OK(cudaFuncSetAttribute(mlp_wgmma<BM, BN, STAGES, BLOCKS, STAGED>,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    mlp_wgmma<BM, BN, STAGES, BLOCKS, STAGED>
        <<<grid, 2 * BM + 32, bytes>>>(x, w, y, bias, Y, m, n, k);
}

int main()
{
    const int m = 16384, n = 3072, k = 768;
    bf16 *X = device_array<bf16>(m * k), *W = device_array<bf16>(n * k),
         *Y = device_array<bf16>(m * n);
    float *bias = device_array<float>(n);
    run<64, 64, 4, 0, false>(X, W, bias, Y, m, n, k);
    run<128, 128, 5, 0, false>(X, W, bias, Y, m, n, k);
    run<128, 128, 3, 0, false>(X, W, bias, Y, m, n, k);
    run<128, 256, 4, 132, false>(X, W, bias, Y, m, n, k);
    run<128, 256, 3, 132, true>(X, W, bias, Y, m, n, k);
    run<64, 128, 3, 264, true>(X, W, bias, Y, m, n, k);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
