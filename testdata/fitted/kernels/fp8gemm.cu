// C (bf16) = scale * A * B transposed, with A and B in e4m3, on wgmma.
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

__device__ __forceinline__ void tma_load_2d(void *dst, const CUtensorMap *map, int x, int y,
                                            uint64_t *bar)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3}], [%4];" ::"r"(smem_u32(dst)),
                 "l"(map), "r"(x), "r"(y), "r"(smem_u32(bar))
                 : "memory");
}

__device__ __forceinline__ uint32_t pack_bf162(float lo, float hi)
{
    const __nv_bfloat162 v = __floats2bfloat162_rn(lo, hi);
    return *reinterpret_cast<const uint32_t *>(&v);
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

__device__ __forceinline__ void wgmma_e4m3(float (&d)[32], uint64_t a, uint64_t b,
                                           int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %34, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n64k32.f32.e4m3.e4m3 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31"
                 "}, %32, %33, p, 1, 1;\n}"
                 : REGS32(d, 0)
                 : "l"(a), "l"(b), "r"(accumulate));
}

__device__ __forceinline__ void wgmma_e4m3(float (&d)[64], uint64_t a, uint64_t b,
                                           int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %66, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n128k32.f32.e4m3.e4m3 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, "
                 "%40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, "
                 "%56, %57, %58, %59, %60, %61, %62, %63"
                 "}, %64, %65, p, 1, 1;\n}"
                 : REGS32(d, 0), REGS32(d, 32)
                 : "l"(a), "l"(b), "r"(accumulate));
}

__device__ __forceinline__ void wgmma_e4m3(float (&d)[128], uint64_t a, uint64_t b,
                                           int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %130, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n256k32.f32.e4m3.e4m3 {"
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
                 "}, %128, %129, p, 1, 1;\n}"
                 : REGS32(d, 0), REGS32(d, 32), REGS32(d, 64), REGS32(d, 96)
                 : "l"(a), "l"(b), "r"(accumulate));
}

using bf16 = __nv_bfloat16;
constexpr int BK = 128;
extern __shared__ __align__(1024) uint8_t smem[];

template <int COUNT>
__device__ __forceinline__ void issue_tile(float (&acc)[COUNT], const uint8_t *a, const uint8_t *b)
{
    wgmma_fence();
#pragma unroll
    for (int kk = 0; kk < BK; kk += 32)
        wgmma_e4m3(acc, smem_desc(a + kk), smem_desc(b + kk));
    wgmma_commit();
}

// C points at the first of the warpgroup's 64 rows.
template <int COUNT>
__device__ __forceinline__ void store_tile(float (&acc)[COUNT], bf16 *C, int n, float scale)
{
    fence_registers(acc);
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32 % 4;
    C += (warp * 16 + lane / 4) * n + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < COUNT; i += 2)
        *reinterpret_cast<uint32_t *>(C + i / 2 % 2 * 8 * n + i / 4 * 8) =
            pack_bf162(acc[i] * scale, acc[i + 1] * scale);
}

// Two warpgroups fetch and swizzle their own 128 x 128 tiles with cp.async.
template <int STAGES>
__global__ void __launch_bounds__(256)
    fp8gemm_cpasync(const uint8_t *A, const uint8_t *B, bf16 *C, int n, int k, float scale)
{
    constexpr int TILE = 128 * BK;
    const int steps = k / BK, group = threadIdx.x / 128;
    auto fetch = [&](int step) {
        if (step < steps) {
            uint8_t *stage = smem + step % STAGES * 2 * TILE;
#pragma unroll
            for (int p = 0; p < 4; ++p) {
                const int r = p * 32 + threadIdx.x / 8, c = threadIdx.x % 8,
                          at = r * BK + (c ^ (r % 8)) * 16;
                cp_async16(stage + at, A + (blockIdx.y * 128 + r) * k + step * BK + c * 16);
                cp_async16(stage + TILE + at, B + (blockIdx.x * 128 + r) * k + step * BK + c * 16);
            }
        }
        cp_async_commit();
    };
    for (int s = 0; s < STAGES - 1; ++s)
        fetch(s);
    float acc[64] = {};
    for (int step = 0; step < steps; ++step) {
        cp_async_wait<STAGES - 2>();
        fence_proxy_async();
        __syncthreads();
        fetch(step + STAGES - 1);
        const uint8_t *stage = smem + step % STAGES * 2 * TILE;
        issue_tile(acc, stage + group * 64 * BK, stage + TILE);
        wgmma_wait<0>();
    }
    store_tile(acc, C + (blockIdx.y * 128 + group * 64) * n + blockIdx.x * 128, n, scale);
}

// Thread 0 refills a stage by TMA once the block has finished with it.
template <int BM, int BN, int STAGES>
__global__ void __launch_bounds__(2 * BM)
    fp8gemm_tma(const __grid_constant__ CUtensorMap A, const __grid_constant__ CUtensorMap B,
                bf16 *C, int n, int k, float scale)
{
    constexpr int STAGE = (BM + BN) * BK;
    __shared__ uint64_t full[STAGES];
    const int steps = k / BK, group = threadIdx.x / 128;
    mbar_setup(full, STAGES, 1);
    auto fetch = [&](int step) {
        const int s = step % STAGES;
        mbar_expect_tx(&full[s], STAGE);
        tma_load_2d(smem + s * STAGE, &A, step * BK, blockIdx.y * BM, &full[s]);
        tma_load_2d(smem + s * STAGE + BM * BK, &B, step * BK, blockIdx.x * BN, &full[s]);
    };
    if (threadIdx.x == 0)
        for (int s = 0; s < STAGES; ++s)
            fetch(s);
    float acc[BN / 2] = {};
    for (int step = 0; step < steps; ++step) {
        const int s = step % STAGES;
        mbar_wait(&full[s], step / STAGES % 2);
        issue_tile(acc, smem + s * STAGE + group * 64 * BK, smem + s * STAGE + BM * BK);
        wgmma_wait<0>();
        __syncthreads();
        if (threadIdx.x == 0 && step + STAGES < steps)
            fetch(step + STAGES);
    }
    store_tile(acc, C + (blockIdx.y * BM + group * 64) * n + blockIdx.x * BN, n, scale);
}

// One block per SM walks over the tiles: a producer warpgroup and two consumers.
template <int BN, int STAGES>
__global__ void __launch_bounds__(384, 1)
    fp8gemm_persistent(const __grid_constant__ CUtensorMap A, const __grid_constant__ CUtensorMap B,
                       bf16 *C, int m, int n, int k, float scale)
{
    constexpr int BM = 128, STAGE = (BM + BN) * BK;
    __shared__ uint64_t full[STAGES], empty[STAGES];
    const int steps = k / BK, across = n / BN, tiles = m / BM * across, group = threadIdx.x / 128;
    mbar_setup(full, STAGES, 1);
    mbar_setup(empty, STAGES, 8);
    int s = 0, phase = 0;
    if (group == 2) {
        if (threadIdx.x == 256)
            for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x)
                for (int step = 0; step < steps; ++step) {
                    mbar_wait(&empty[s], phase ^ 1);
                    mbar_expect_tx(&full[s], STAGE);
                    tma_load_2d(smem + s * STAGE, &A, step * BK, tile / across * BM, &full[s]);
                    tma_load_2d(smem + s * STAGE + BM * BK, &B, step * BK, tile % across * BN,
                                &full[s]);
                    if (++s == STAGES)
                        s = 0, phase ^= 1;
                }
    } else {
        for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
            float acc[BN / 2] = {};
            for (int step = 0; step < steps; ++step) {
                mbar_wait(&full[s], phase);
                issue_tile(acc, smem + s * STAGE + group * 64 * BK, smem + s * STAGE + BM * BK);
                wgmma_wait<0>();
                if (threadIdx.x % 32 == 0)
                    mbar_arrive(&empty[s]);
                if (++s == STAGES)
                    s = 0, phase ^= 1;
            }
            store_tile(acc, C + (tile / across * BM + group * 64) * n + tile % across * BN, n,
                       scale);
        }
    }
}

template <int BM, int BN, int STAGES, bool PERSISTENT>
void run_tma(uint8_t *A, uint8_t *B, bf16 *C, int m, int n, int k, float scale)
{
    constexpr int bytes = STAGES * (BM + BN) * BK;
    const CUtensorMap a = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_UINT8, A, m, k, BM);
    const CUtensorMap b = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_UINT8, B, n, k, BN);
    if constexpr (PERSISTENT) {
        CUDA_OK(cudaFuncSetAttribute(fp8gemm_persistent<BN, STAGES>,
                                     cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
        fp8gemm_persistent<BN, STAGES><<<132, 384, bytes>>>(a, b, C, m, n, k, scale);
    } else {
        CUDA_OK(cudaFuncSetAttribute(fp8gemm_tma<BM, BN, STAGES>,
                                     cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
        fp8gemm_tma<BM, BN, STAGES><<<dim3(n / BN, m / BM), 2 * BM, bytes>>>(a, b, C, n, k, scale);
    }
}

int main()
{
    const int m = 6144, n = 4096, k = 3072, bytes = 3 * 256 * BK;
    const float scale = 1.f / 64;
    uint8_t *A = device_array<uint8_t>(m * k), *B = device_array<uint8_t>(n * k);
    bf16 *C = device_array<bf16>(m * n);
    CUDA_OK(cudaFuncSetAttribute(fp8gemm_cpasync<3>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 bytes));
    fp8gemm_cpasync<3><<<dim3(n / 128, m / 128), 256, bytes>>>(A, B, C, n, k, scale);
    run_tma<64, 64, 2, false>(A, B, C, m, n, k, scale);
    run_tma<128, 128, 3, false>(A, B, C, m, n, k, scale);
    run_tma<128, 256, 1, false>(A, B, C, m, n, k, scale);
    run_tma<128, 256, 4, true>(A, B, C, m, n, k, scale);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
