// C = A * B transposed in bf16 on wgmma and TMA, from one warpgroup up to multicast clusters.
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

__device__ __forceinline__ uint32_t smem_u32(const void *p)
{
    return static_cast<uint32_t>(__cvta_generic_to_shared(p));
}

template <typename Kernel> void allow_shared(Kernel kernel, int bytes)
{
    CUDA_OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

using bf16 = __nv_bfloat16;
constexpr int BK = 64, ROW = 128; // a tile's depth, in elements and in bytes
extern __shared__ __align__(1024) uint8_t smem[];

// A row-major matrix, moved in swizzled boxes of box_rows x 64.
static CUtensorMap tile_map(bf16 *base, int rows, int cols, int box_rows)
{
    void *entry = nullptr;
    CUDA_OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &entry, 12000,
                                             cudaEnableDefault, nullptr));
    const auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(entry);
    const cuuint64_t dims[2] = {cuuint64_t(cols), cuuint64_t(rows)},
                     pitch[1] = {cols * sizeof(bf16)};
    const cuuint32_t box[2] = {BK, cuuint32_t(box_rows)}, ones[2] = {1, 1};
    CUtensorMap map;
    if (encode(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, base, dims, pitch, box, ones,
               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
               CU_TENSOR_MAP_L2_PROMOTION_NONE,
               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
        std::fprintf(stderr, "cuTensorMapEncodeTiled failed\n");
        std::exit(EXIT_FAILURE);
    }
    return map;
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

__device__ __forceinline__ void mbar_arrive(uint64_t *bar)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(smem_u32(bar)) : "memory");
}

// Arrives at the same barrier in block `rank` of the cluster.
__device__ __forceinline__ void mbar_arrive_at(uint64_t *bar, int rank)
{
    asm volatile("{\n.reg .b32 remote;\n"
                 "mapa.shared::cluster.u32 remote, %0, %1;\n"
                 "mbarrier.arrive.shared::cluster.b64 _, [remote];\n}" ::"r"(smem_u32(bar)),
                 "r"(rank)
                 : "memory");
}

__device__ __forceinline__ void mbar_expect_tx(uint64_t *bar, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_u32(bar)),
                 "r"(bytes)
                 : "memory");
}

__device__ __forceinline__ void mbar_wait(uint64_t *bar, int parity)
{
    asm volatile("{\n.reg .pred done;\nAGAIN:\n"
                 "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@!done bra AGAIN;\n}" ::"r"(smem_u32(bar)),
                 "r"(parity)
                 : "memory");
}

__device__ __forceinline__ void cluster_sync()
{
    __syncwarp();
    asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
}

__device__ __forceinline__ void warpgroup_sync(int id)
{
    __syncwarp();
    asm volatile("bar.sync %0, 128;" ::"r"(id) : "memory");
}

__device__ __forceinline__ void tma_load(void *dst, const CUtensorMap *map, int x, int y,
                                         uint64_t *bar)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3}], [%4];" ::"r"(smem_u32(dst)),
                 "l"(map), "r"(x), "r"(y), "r"(smem_u32(bar))
                 : "memory");
}

// Delivers the box to both blocks of the cluster.
__device__ __forceinline__ void tma_multicast(void *dst, const CUtensorMap *map, int x, int y,
                                              uint64_t *bar)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(smem_u32(dst)),
                 "l"(map), "r"(x), "r"(y), "r"(smem_u32(bar)), "h"(uint16_t(3))
                 : "memory");
}

__device__ __forceinline__ void tma_store(const CUtensorMap *map, int x, int y, const void *src)
{
    asm volatile(
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(map),
        "r"(x), "r"(y), "r"(smem_u32(src))
        : "memory");
}

// A K-major operand with the 128-byte swizzle.
__device__ __forceinline__ uint64_t descriptor(const void *p)
{
    return (smem_u32(p) >> 4 & 0x3fff) | 1ull << 16 | 64ull << 32 | 1ull << 62;
}

#define ACC4(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define ACC16(i) ACC4(i), ACC4(i + 4), ACC4(i + 8), ACC4(i + 12)

__device__ __forceinline__ void wgmma_bf16(float (&d)[32], uint64_t a, uint64_t b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31"
                 "}, %32, %33, 1, 1, 1, 0, 0;"
                 : ACC16(0), ACC16(16)
                 : "l"(a), "l"(b));
}

__device__ __forceinline__ void wgmma_bf16(float (&d)[64], uint64_t a, uint64_t b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, "
                 "%40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, "
                 "%56, %57, %58, %59, %60, %61, %62, %63"
                 "}, %64, %65, 1, 1, 1, 0, 0;"
                 : ACC16(0), ACC16(16), ACC16(32), ACC16(48)
                 : "l"(a), "l"(b));
}

__device__ __forceinline__ void wgmma_bf16(float (&d)[128], uint64_t a, uint64_t b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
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
                 "}, %128, %129, 1, 1, 1, 0, 0;"
                 : ACC16(0), ACC16(16), ACC16(32), ACC16(48), ACC16(64), ACC16(80), ACC16(96),
                   ACC16(112)
                 : "l"(a), "l"(b));
}

// Adds one stage's product to the sums and waits for it.
template <int COUNT>
__device__ __forceinline__ void multiply(float (&acc)[COUNT], const uint8_t *a, const uint8_t *b)
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int kk = 0; kk < 4; ++kk)
        wgmma_bf16(acc, descriptor(a + kk * 32), descriptor(b + kk * 32));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
}

template <int COUNT> __device__ __forceinline__ void pin(float (&acc)[COUNT])
{
#pragma unroll
    for (int i = 0; i < COUNT; ++i)
        asm volatile("" : "+f"(acc[i])::"memory");
}

// C points at the first of the warpgroup's 64 rows.
template <int COUNT>
__device__ __forceinline__ void store_direct(float (&acc)[COUNT], bf16 *C, int n)
{
    pin(acc);
    C += (threadIdx.x / 32 % 4 * 16 + threadIdx.x % 32 / 4) * n + threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < COUNT / 2; ++i)
        *reinterpret_cast<__nv_bfloat162 *>(C + i % 2 * 8 * n + i / 2 * 8) =
            __floats2bfloat162_rn(acc[2 * i], acc[2 * i + 1]);
}

// The same rows go through swizzled 64 x 64 boxes and leave while the next tile is summed.
template <int COUNT>
__device__ __forceinline__ void store_boxes(float (&acc)[COUNT], uint8_t *boxes,
                                            const CUtensorMap *map, int x, int y)
{
    const int t = threadIdx.x % 128, r = t / 32 * 16 + t % 32 / 4, group = threadIdx.x / 128;
    pin(acc);
    if (t == 0)
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    warpgroup_sync(group);
#pragma unroll
    for (int i = 0; i < COUNT / 2; ++i) {
        const int at = (i / 16 * 64 + i % 2 * 8 + r) * ROW + (i / 2 % 8 ^ r % 8) * 16 + t % 4 * 4;
        *reinterpret_cast<__nv_bfloat162 *>(boxes + at) =
            __floats2bfloat162_rn(acc[2 * i], acc[2 * i + 1]);
    }
    fence_proxy_async();
    warpgroup_sync(group);
    if (t == 0) {
#pragma unroll
        for (int b = 0; b < COUNT / 32; ++b)
            tma_store(map, x + b * 64, y, boxes + b * 64 * ROW);
        asm volatile("cp.async.bulk.commit_group;" ::: "memory");
    }
    __syncwarp();
}

// Load, wait, multiply: only other blocks hide the latency.
template <int BM, int BN>
__global__ void __launch_bounds__(2 * BM)
    hopmm_basic(const __grid_constant__ CUtensorMap A, const __grid_constant__ CUtensorMap B,
                bf16 *C, int n, int k)
{
    __shared__ uint64_t full;
    const int group = threadIdx.x / 128;
    if (threadIdx.x == 0)
        mbar_init(&full, 1), fence_proxy_async();
    __syncthreads();
    float acc[BN / 2] = {};
    for (int step = 0; step < k / BK; ++step) {
        if (threadIdx.x == 0) {
            mbar_expect_tx(&full, (BM + BN) * ROW);
            tma_load(smem, &A, step * BK, blockIdx.y * BM, &full);
            tma_load(smem + BM * ROW, &B, step * BK, blockIdx.x * BN, &full);
        }
        mbar_wait(&full, step % 2);
        __syncwarp();
        multiply(acc, smem + group * 64 * ROW, smem + BM * ROW);
        __syncthreads();
    }
    store_direct(acc, C + (blockIdx.y * BM + group * 64) * n + blockIdx.x * BN, n);
}

// Warpgroup 0 produces and the others consume 64 rows each. The blocks of a cluster take tiles
// one above the other, and each fetches half of the B tile for both.
template <int BM, int BN, int STAGES, int CLUSTER, bool TMA_STORE>
__device__ __forceinline__ void pipeline(const CUtensorMap *A, const CUtensorMap *B,
                                         const CUtensorMap *out, bf16 *C, int m, int n, int k)
{
    constexpr int STAGE = (BM + BN) * ROW;
    __shared__ uint64_t full[STAGES], empty[STAGES];
    const int steps = k / BK, across = n / BN, tiles = m / (BM * CLUSTER) * across;
    const int rank = blockIdx.x % CLUSTER, first = blockIdx.x / CLUSTER,
              stride = gridDim.x / CLUSTER;
    if (threadIdx.x == 0) {
        for (int i = 0; i < STAGES; ++i)
            mbar_init(&full[i], 1), mbar_init(&empty[i], BM / 16 * CLUSTER);
        fence_proxy_async();
        if constexpr (CLUSTER > 1)
            asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    if constexpr (CLUSTER > 1)
        cluster_sync();
    else
        __syncthreads();
    int s = 0, phase = 0;
    if (threadIdx.x < 128) {
        if (threadIdx.x == 0)
            for (int tile = first; tile < tiles; tile += stride) {
                const int y = (tile / across * CLUSTER + rank) * BM, x = tile % across * BN;
                for (int step = 0; step < steps; ++step) {
                    uint8_t *a = smem + s * STAGE, *b = a + BM * ROW;
                    mbar_wait(&empty[s], phase ^ 1);
                    mbar_expect_tx(&full[s], STAGE);
                    tma_load(a, A, step * BK, y, &full[s]);
                    if constexpr (CLUSTER > 1)
                        tma_multicast(b + rank * BN / 2 * ROW, B, step * BK, x + rank * BN / 2,
                                      &full[s]);
                    else
                        tma_load(b, B, step * BK, x, &full[s]);
                    if (++s == STAGES)
                        s = 0, phase ^= 1;
                }
            }
    } else {
        const int lane = threadIdx.x % 32, row = (threadIdx.x / 128 - 1) * 64;
        for (int tile = first; tile < tiles; tile += stride) {
            const int y = (tile / across * CLUSTER + rank) * BM + row, x = tile % across * BN;
            float acc[BN / 2] = {};
            for (int step = 0; step < steps; ++step) {
                mbar_wait(&full[s], phase);
                __syncwarp();
                multiply(acc, smem + s * STAGE + row * ROW, smem + s * STAGE + BM * ROW);
                if (lane < CLUSTER) {
                    if constexpr (CLUSTER > 1)
                        mbar_arrive_at(&empty[s], lane);
                    else
                        mbar_arrive(&empty[s]);
                }
                if (++s == STAGES)
                    s = 0, phase ^= 1;
            }
            if constexpr (TMA_STORE)
                store_boxes(acc, smem + STAGES * STAGE + row * BN * 2, out, x, y);
            else
                store_direct(acc, C + y * n + x, n);
        }
        if (TMA_STORE && threadIdx.x % 128 == 0)
            asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
    }
    // A block must outlive its partner's last arrivals.
    if constexpr (CLUSTER > 1)
        cluster_sync();
}

// One block for each tile.
template <int BM, int BN, int STAGES>
__global__ void __launch_bounds__(128 + 2 * BM)
    hopmm_specialised(const __grid_constant__ CUtensorMap A, const __grid_constant__ CUtensorMap B,
                      bf16 *C, int m, int n, int k)
{
    pipeline<BM, BN, STAGES, 1, false>(&A, &B, nullptr, C, m, n, k);
}

// One block for each SM.
__global__ void __launch_bounds__(384)
    hopmm_persistent(const __grid_constant__ CUtensorMap A, const __grid_constant__ CUtensorMap B,
                     bf16 *C, int m, int n, int k)
{
    pipeline<128, 256, 4, 1, false>(&A, &B, nullptr, C, m, n, k);
}

__global__ void __cluster_dims__(2, 1, 1) __launch_bounds__(384)
    hopmm_multicast(const __grid_constant__ CUtensorMap A, const __grid_constant__ CUtensorMap B,
                    bf16 *C, int m, int n, int k)
{
    pipeline<128, 256, 4, 2, false>(&A, &B, nullptr, C, m, n, k);
}

__global__ void __cluster_dims__(2, 1, 1) __launch_bounds__(384)
    hopmm_tmastore(const __grid_constant__ CUtensorMap A, const __grid_constant__ CUtensorMap B,
                   const __grid_constant__ CUtensorMap C, int m, int n, int k)
{
    pipeline<128, 256, 3, 2, true>(&A, &B, &C, nullptr, m, n, k);
}

int main()
{
    const int m = 3584, n = 5120, k = 2048;
    bf16 *A = device_array<bf16>(m * k), *B = device_array<bf16>(n * k),
         *C = device_array<bf16>(m * n);
    const CUtensorMap a64 = tile_map(A, m, k, 64), a128 = tile_map(A, m, k, 128);
    const CUtensorMap b64 = tile_map(B, n, k, 64), b128 = tile_map(B, n, k, 128);
    const CUtensorMap b256 = tile_map(B, n, k, 256), c64 = tile_map(C, m, n, 64);
    const int narrow = 4 * 192 * ROW, wide = 4 * 384 * ROW, staged = 3 * 384 * ROW + 128 * 256 * 2;
    allow_shared(hopmm_specialised<64, 128, 4>, narrow);
    allow_shared(hopmm_specialised<128, 256, 4>, wide);
    allow_shared(hopmm_persistent, wide);
    allow_shared(hopmm_multicast, wide);
    allow_shared(hopmm_tmastore, staged);
    hopmm_basic<64, 64><<<dim3(n / 64, m / 64), 128, 128 * ROW>>>(a64, b64, C, n, k);
    hopmm_basic<128, 128><<<dim3(n / 128, m / 128), 256, 256 * ROW>>>(a128, b128, C, n, k);
    hopmm_specialised<64, 128, 4><<<m / 64 * (n / 128), 256, narrow>>>(a64, b128, C, m, n, k);
    hopmm_specialised<128, 256, 4><<<m / 128 * (n / 256), 384, wide>>>(a128, b256, C, m, n, k);
    hopmm_persistent<<<132, 384, wide>>>(a128, b256, C, m, n, k);
    hopmm_multicast<<<128, 384, wide>>>(a128, b128, C, m, n, k);
    hopmm_tmastore<<<128, 384, staged>>>(a128, b128, c64, m, n, k);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
