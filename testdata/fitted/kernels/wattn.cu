// Attention without a mask on wgmma, in fp16 with heads of 128. V is stored transposed.
// Architectures: sm_90a
#include <cuda.h>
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

__device__ __forceinline__ void tma_load_2d(void *dst, const CUtensorMap *map, int x, int y,
                                            uint64_t *bar)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3}], [%4];" ::"r"(smem_u32(dst)),
                 "l"(map), "r"(x), "r"(y), "r"(smem_u32(bar))
                 : "memory");
}

__device__ __forceinline__ uint32_t pack_half2(float lo, float hi)
{
    const half2 v = __floats2half2_rn(lo, hi);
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

__device__ __forceinline__ void wgmma_f16(float (&d)[32], uint64_t a, uint64_t b,
                                          int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %34, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31"
                 "}, %32, %33, p, 1, 1, 0, 0;\n}"
                 : REGS32(d, 0)
                 : "l"(a), "l"(b), "r"(accumulate));
}

__device__ __forceinline__ void wgmma_f16(float (&d)[64], uint64_t a, uint64_t b,
                                          int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %66, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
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

__device__ __forceinline__ void wgmma_f16(float (&d)[64], const uint32_t (&a)[4], uint64_t b,
                                          int accumulate = 1)
{
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %69, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, "
                 "%8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, "
                 "%24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, "
                 "%40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, "
                 "%56, %57, %58, %59, %60, %61, %62, %63"
                 "}, {%64, %65, %66, %67}, %68, p, 1, 1, 0;\n}"
                 : REGS32(d, 0), REGS32(d, 32)
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(accumulate));
}

constexpr int D = 128;
extern __shared__ __align__(1024) half smem[];

// Every shared tile is a series of panels, 64 columns wide.
template <int BM>
__device__ __forceinline__ void fetch_queries(const CUtensorMap *Q, int row, uint64_t *bar)
{
    mbar_expect_tx(bar, BM * D * sizeof(half));
    for (int p = 0; p < 2; ++p)
        tma_load_2d(smem + p * BM * 64, Q, p * 64, row, bar);
}

template <int BN>
__device__ __forceinline__ void fetch_keys(half *stage, const CUtensorMap *K, const CUtensorMap *V,
                                           int seq, int key, uint64_t *bar)
{
    mbar_expect_tx(bar, 2 * BN * D * sizeof(half));
    for (int p = 0; p < 2; ++p)
        tma_load_2d(stage + p * BN * 64, K, p * 64, blockIdx.y * seq + key, bar);
    for (int p = 0; p < BN / 64; ++p)
        tma_load_2d(stage + BN * D + p * D * 64, V, key + p * 64, blockIdx.y * D, bar);
}

// The online softmax of a warpgroup's 64 queries; a thread has a share of two rows.
template <int BM, int BN> struct Rows {
    float o[D / 2] = {}, top[2] = {-1e30f, -1e30f}, sum[2] = {};

    __device__ __forceinline__ void attend(const half *q, const half *stage)
    {
        constexpr float SCALE = 0.12751743f; // log2(e) / sqrt(D)
        float s[BN / 2] = {};
        wgmma_fence();
#pragma unroll
        for (int d = 0; d < D; d += 16)
            wgmma_f16(s, smem_desc(q + d / 64 * BM * 64 + d % 64),
                      smem_desc(stage + d / 64 * BN * 64 + d % 64), d > 0);
        wgmma_commit();
        wgmma_wait<0>();
        fence_registers(s);
        uint32_t p[BN / 16][4];
#pragma unroll
        for (int r = 0; r < 2; ++r) {
            float m = top[r];
#pragma unroll
            for (int j = 0; j < BN / 8; ++j)
                m = fmaxf(m, fmaxf(s[4 * j + 2 * r], s[4 * j + 2 * r + 1]));
            m = fmaxf(m, __shfl_xor_sync(0xffffffff, m, 1));
            m = fmaxf(m, __shfl_xor_sync(0xffffffff, m, 2));
            const float shrink = exp2f((top[r] - m) * SCALE), shift = m * SCALE;
            top[r] = m;
            sum[r] *= shrink;
#pragma unroll
            for (int j = 0; j < BN / 8; ++j) {
                const float e0 = exp2f(s[4 * j + 2 * r] * SCALE - shift),
                            e1 = exp2f(s[4 * j + 2 * r + 1] * SCALE - shift);
                sum[r] += e0 + e1;
                p[j / 2][j % 2 * 2 + r] = pack_half2(e0, e1);
            }
#pragma unroll
            for (int j = 0; j < D / 8; ++j)
                o[4 * j + 2 * r] *= shrink, o[4 * j + 2 * r + 1] *= shrink;
        }
        fence_registers(o);
        wgmma_fence();
#pragma unroll
        for (int j = 0; j < BN / 16; ++j)
            wgmma_f16(o, p[j], smem_desc(stage + BN * D + j / 4 * D * 64 + j % 4 * 16));
        wgmma_commit();
        wgmma_wait<0>();
        fence_registers(o);
    }

    __device__ __forceinline__ void store(half *out)
    {
        out += (threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) * D + threadIdx.x % 4 * 2;
#pragma unroll
        for (int r = 0; r < 2; ++r) {
            float total = sum[r] + __shfl_xor_sync(0xffffffff, sum[r], 1);
            total += __shfl_xor_sync(0xffffffff, total, 2);
            const float inverse = __fdividef(1.f, total);
#pragma unroll
            for (int j = 0; j < D / 8; ++j)
                *reinterpret_cast<uint32_t *>(out + r * 8 * D + j * 8) =
                    pack_half2(o[4 * j + 2 * r] * inverse, o[4 * j + 2 * r + 1] * inverse);
        }
    }
};

// All warpgroups move in step, and thread 0 refills the stage that they have left.
template <int BM, int BN, int STAGES>
__global__ void __launch_bounds__(2 * BM)
    wattn_lockstep(const __grid_constant__ CUtensorMap Q, const __grid_constant__ CUtensorMap K,
                   const __grid_constant__ CUtensorMap V, half *out, int seq)
{
    __shared__ uint64_t full[STAGES + 1];
    half *ring = smem + BM * D;
    const int row = blockIdx.y * seq + blockIdx.x * BM, steps = seq / BN;
    mbar_setup(full, STAGES + 1, 1);
    if (threadIdx.x == 0) {
        fetch_queries<BM>(&Q, row, &full[STAGES]);
        for (int s = 0; s < STAGES; ++s)
            fetch_keys<BN>(ring + s * 2 * BN * D, &K, &V, seq, s * BN, &full[s]);
    }
    Rows<BM, BN> rows;
    mbar_wait(&full[STAGES], 0);
    for (int step = 0; step < steps; ++step) {
        const int s = step % STAGES;
        mbar_wait(&full[s], step / STAGES % 2);
        rows.attend(smem + threadIdx.x / 128 * 64 * 64, ring + s * 2 * BN * D);
        __syncthreads();
        if (threadIdx.x == 0 && step + STAGES < steps)
            fetch_keys<BN>(ring + s * 2 * BN * D, &K, &V, seq, (step + STAGES) * BN, &full[s]);
    }
    rows.store(out + row * D);
}

// A producer warp feeds warpgroups that run independently of each other.
template <int BM, int BN, int STAGES>
__global__ void __launch_bounds__(2 * BM + 32)
    wattn_specialised(const __grid_constant__ CUtensorMap Q, const __grid_constant__ CUtensorMap K,
                      const __grid_constant__ CUtensorMap V, half *out, int seq)
{
    __shared__ uint64_t full[STAGES + 1], empty[STAGES];
    half *ring = smem + BM * D;
    const int row = blockIdx.y * seq + blockIdx.x * BM, steps = seq / BN;
    mbar_setup(full, STAGES + 1, 1);
    mbar_setup(empty, STAGES, BM / 16);
    if (threadIdx.x < 2 * BM) {
        Rows<BM, BN> rows;
        mbar_wait(&full[STAGES], 0);
        for (int step = 0; step < steps; ++step) {
            const int s = step % STAGES;
            mbar_wait(&full[s], step / STAGES % 2);
            rows.attend(smem + threadIdx.x / 128 * 64 * 64, ring + s * 2 * BN * D);
            if (threadIdx.x % 32 == 0)
                mbar_arrive(&empty[s]);
        }
        rows.store(out + row * D);
    } else if (threadIdx.x == 2 * BM) {
        fetch_queries<BM>(&Q, row, &full[STAGES]);
        for (int step = 0; step < steps; ++step) {
            const int s = step % STAGES;
            if (step >= STAGES)
                mbar_wait(&empty[s], (step / STAGES - 1) % 2);
            fetch_keys<BN>(ring + s * 2 * BN * D, &K, &V, seq, step * BN, &full[s]);
        }
    }
}

template <int BM, int BN, int STAGES, bool SPECIALISED>
void run(half *Q, half *K, half *V, half *out, int heads, int seq)
{
    constexpr int bytes = (BM + STAGES * 2 * BN) * D * sizeof(half);
    const CUtensorMap q = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT16, Q, heads * seq, D, BM);
    const CUtensorMap k = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT16, K, heads * seq, D, BN);
    const CUtensorMap v = swizzled_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT16, V, heads * D, seq, D);
    const dim3 grid(seq / BM, heads);
    if constexpr (SPECIALISED) {
        CUDA_OK(cudaFuncSetAttribute(wattn_specialised<BM, BN, STAGES>,
                                     cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
        wattn_specialised<BM, BN, STAGES><<<grid, 2 * BM + 32, bytes>>>(q, k, v, out, seq);
    } else {
        CUDA_OK(cudaFuncSetAttribute(wattn_lockstep<BM, BN, STAGES>,
                                     cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
        wattn_lockstep<BM, BN, STAGES><<<grid, 2 * BM, bytes>>>(q, k, v, out, seq);
    }
}

int main()
{
    const int heads = 32, seq = 3072, count = heads * seq * D;
    half *Q = device_array<half>(count), *K = device_array<half>(count),
         *V = device_array<half>(count), *out = device_array<half>(count);
    run<64, 64, 1, false>(Q, K, V, out, heads, seq);
    run<128, 128, 1, false>(Q, K, V, out, heads, seq);
    run<128, 128, 2, false>(Q, K, V, out, heads, seq);
    run<128, 64, 3, true>(Q, K, V, out, heads, seq);
    run<192, 64, 4, false>(Q, K, V, out, heads, seq);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
