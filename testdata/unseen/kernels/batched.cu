// A batch of products C = A * B transposed in tf32 on wgmma, with 256 x 256 outputs each.
// Architectures: sm_90a
#include <cuda.h>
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

__device__ __forceinline__ void wgmma_tf32(float (&d)[32], uint64_t a, uint64_t b,
                                           int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %34, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n64k8.f32.tf32.tf32 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31"
                 "}, %32, %33, p, 1, 1;\n}"
                 : REGS32(d, 0)
                 : "l"(a), "l"(b), "r"(accumulate));
}

__device__ __forceinline__ void wgmma_tf32(float (&d)[64], uint64_t a, uint64_t b,
                                           int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %66, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n128k8.f32.tf32.tf32 {"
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

__device__ __forceinline__ void wgmma_tf32(float (&d)[128], uint64_t a, uint64_t b,
                                           int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %130, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n256k8.f32.tf32.tf32 {"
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

constexpr int SIDE = 256, BK = 32;
extern __shared__ __align__(1024) float smem[];

// A stage holds BM rows of A and then BN rows of B; a warpgroup takes 64 rows of A.
template <int BM, int COUNT>
__device__ __forceinline__ void multiply(float (&acc)[COUNT], const float *stage)
{
    wgmma_fence();
#pragma unroll
    for (int kk = 0; kk < BK; kk += 8)
        wgmma_tf32(acc, smem_desc(stage + threadIdx.x / 128 * 64 * BK + kk),
                   smem_desc(stage + BM * BK + kk));
    wgmma_commit();
    wgmma_wait<0>();
}

template <int BM, int BN> __device__ __forceinline__ void store(float (&acc)[BN / 2], float *C)
{
    fence_registers(acc);
    C += (blockIdx.z * SIDE + blockIdx.y * BM + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) *
             SIDE +
         blockIdx.x * BN + threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < BN / 2; i += 2)
        *reinterpret_cast<float2 *>(C + i / 2 % 2 * 8 * SIDE + i / 4 * 8) =
            make_float2(acc[i], acc[i + 1]);
}

// The threads load and swizzle the tiles, and hold the next pair in registers meanwhile.
template <int BM>
__global__ void __launch_bounds__(2 * BM)
    batched_prefetch(const float4 *__restrict__ A, const float4 *__restrict__ B, float *C, int k)
{
    const int r = threadIdx.x / 8, c = threadIdx.x % 8, pitch = k / 4;
    A += (blockIdx.z * SIDE + blockIdx.y * BM + r) * pitch + c;
    B += (blockIdx.z * SIDE + blockIdx.x * BM + r) * pitch + c;
    float4 *to = reinterpret_cast<float4 *>(smem) + r * 8 + (c ^ (r % 8)), a[4], b[4];
    auto fetch = [&](int k0) {
#pragma unroll
        for (int p = 0; p < 4; ++p)
            a[p] = A[p * (BM / 4) * pitch + k0 / 4], b[p] = B[p * (BM / 4) * pitch + k0 / 4];
    };
    fetch(0);
    float acc[BM / 2] = {};
    for (int k0 = 0; k0 < k; k0 += BK) {
#pragma unroll
        for (int p = 0; p < 4; ++p)
            to[p * BM * 2] = a[p], to[BM * 8 + p * BM * 2] = b[p];
        fence_proxy_async();
        __syncthreads();
        if (k0 + BK < k)
            fetch(k0 + BK);
        multiply<BM>(acc, smem);
        __syncthreads();
    }
    store<BM, BM>(acc, C);
}

// TMA runs STAGES - 1 tiles ahead, issued by thread 0 between products.
template <int BM, int BN, int STAGES>
__global__ void __launch_bounds__(2 * BM)
    batched_tma(const __grid_constant__ CUtensorMap A, const __grid_constant__ CUtensorMap B,
                float *C, int k)
{
    constexpr int STAGE = (BM + BN) * BK;
    __shared__ uint64_t full[STAGES];
    const int steps = k / BK;
    mbar_setup(full, STAGES, 1);
    auto fetch = [&](int step) {
        if (threadIdx.x != 0 || step >= steps)
            return;
        const int s = step % STAGES;
        mbar_expect_tx(&full[s], STAGE * sizeof(float));
        tma_load_2d(smem + s * STAGE, &A, step * BK, blockIdx.z * SIDE + blockIdx.y * BM, &full[s]);
        tma_load_2d(smem + s * STAGE + BM * BK, &B, step * BK, blockIdx.z * SIDE + blockIdx.x * BN,
                    &full[s]);
    };
    for (int s = 0; s < STAGES - 1; ++s)
        fetch(s);
    float acc[BN / 2] = {};
    for (int step = 0; step < steps; ++step) {
        fetch(step + STAGES - 1);
        mbar_wait(&full[step % STAGES], step / STAGES % 2);
        multiply<BM>(acc, smem + step % STAGES * STAGE);
        __syncthreads();
    }
    store<BM, BN>(acc, C);
}

template <int BM, int BN, int STAGES> void run_tma(float *A, float *B, float *C, int batch, int k)
{
    constexpr int bytes = STAGES * (BM + BN) * BK * sizeof(float);
    const CUtensorMap a = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, A, batch * SIDE, k, BM);
    const CUtensorMap b = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, B, batch * SIDE, k, BN);
    CUDA_OK(cudaFuncSetAttribute(batched_tma<BM, BN, STAGES>,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    batched_tma<BM, BN, STAGES><<<dim3(SIDE / BN, SIDE / BM, batch), 2 * BM, bytes>>>(a, b, C, k);
}

int main()
{
    const int batch = 320, k = 512;
    float *A = device_array<float>(batch * SIDE * k), *B = device_array<float>(batch * SIDE * k),
          *C = device_array<float>(batch * SIDE * SIDE);
    batched_prefetch<64><<<dim3(SIDE / 64, SIDE / 64, batch), 128, 128 * BK * sizeof(float)>>>(
        (float4 *)A, (float4 *)B, C, k);
    run_tma<64, 64, 2>(A, B, C, batch, k);
    run_tma<128, 128, 3>(A, B, C, batch, k);
    run_tma<128, 256, 1>(A, B, C, batch, k);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
