// All L1 distances between two sets of n points in fp32. Both are stored one feature to a row.
// Architectures: sm_90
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

constexpr int BK = 16;

// A thread per pair, from global memory.
__global__ void manhattan_naive(const float *__restrict__ P, const float *__restrict__ Q,
                                float *__restrict__ out, int n, int features)
{
    const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.f;
    for (int f = 0; f < features; ++f)
        sum += fabsf(P[f * n + i] - Q[f * n + j]);
    out[i * n + j] = sum;
}

// 16 x 16 threads hold T x T pairs each, in groups of up to 4 neighbours.
template <int T> struct Pairs {
    static constexpr int SIDE = 16 * T, G = T < 4 ? T : 4;
    struct alignas(4 * G) Group {
        float v[G];
    };
    float sum[T][T] = {};

    __device__ __forceinline__ void add(const float (&p)[BK][SIDE], const float (&q)[BK][SIDE])
    {
#pragma unroll 4
        for (int f = 0; f < BK; ++f) {
            Group a[T / G], b[T / G];
#pragma unroll
            for (int g = 0; g < T / G; ++g) {
                a[g] = reinterpret_cast<const Group *>(p[f])[g * 16 + threadIdx.x / 16];
                b[g] = reinterpret_cast<const Group *>(q[f])[g * 16 + threadIdx.x % 16];
            }
#pragma unroll
            for (int i = 0; i < T; ++i)
#pragma unroll
                for (int j = 0; j < T; ++j)
                    sum[i][j] += fabsf(a[i / G].v[i % G] - b[j / G].v[j % G]);
        }
    }

    __device__ __forceinline__ void store(float *out, int n)
    {
        out += (blockIdx.y * SIDE + threadIdx.x / 16 * G) * n + blockIdx.x * SIDE;
#pragma unroll
        for (int i = 0; i < T; ++i)
#pragma unroll
            for (int g = 0; g < T / G; ++g) {
                Group result;
#pragma unroll
                for (int e = 0; e < G; ++e)
                    result.v[e] = sum[i][g * G + e];
                reinterpret_cast<Group *>(out + (i / G * 16 * G + i % G) *
                                                    n)[g * 16 + threadIdx.x % 16] = result;
            }
    }
};

// Tiles in shared memory, filled by scalar loads.
template <int T>
__global__ void __launch_bounds__(256)
    manhattan_tiled(const float *__restrict__ P, const float *__restrict__ Q,
                    float *__restrict__ out, int n, int features)
{
    constexpr int SIDE = 16 * T;
    __shared__ __align__(16) float ps[BK][SIDE], qs[BK][SIDE];
    Pairs<T> pairs;
    for (int f0 = 0; f0 < features; f0 += BK) {
#pragma unroll
        for (int pass = 0; pass < T; ++pass) {
            const int f = (pass * 256 + threadIdx.x) / SIDE, i = threadIdx.x % SIDE;
            ps[f][i] = P[(f0 + f) * n + blockIdx.y * SIDE + i];
            qs[f][i] = Q[(f0 + f) * n + blockIdx.x * SIDE + i];
        }
        __syncthreads();
        pairs.add(ps, qs);
        __syncthreads();
    }
    pairs.store(out, n);
}

// Tiles double-buffered by TMA.
template <int T>
__global__ void __launch_bounds__(256)
    manhattan_tma(const __grid_constant__ CUtensorMap P, const __grid_constant__ CUtensorMap Q,
                  float *__restrict__ out, int n, int features)
{
    constexpr int SIDE = 16 * T;
    __shared__ __align__(128) float ps[2][BK][SIDE], qs[2][BK][SIDE];
    __shared__ uint64_t full[2];
    const int steps = features / BK;
    mbar_setup(full, 2, 1);
    auto fetch = [&](int step) {
        if (threadIdx.x != 0 || step >= steps)
            return;
        mbar_expect_tx(&full[step % 2], 2 * sizeof(ps[0]));
        tma_load_2d(ps[step % 2], &P, blockIdx.y * SIDE, step * BK, &full[step % 2]);
        tma_load_2d(qs[step % 2], &Q, blockIdx.x * SIDE, step * BK, &full[step % 2]);
    };
    fetch(0);
    Pairs<T> pairs;
    for (int step = 0; step < steps; ++step) {
        fetch(step + 1);
        mbar_wait(&full[step % 2], step / 2 % 2);
        pairs.add(ps[step % 2], qs[step % 2]);
        __syncthreads();
    }
    pairs.store(out, n);
}

template <int T> void run_tma(float *P, float *Q, float *out, int n, int features)
{
    const cuuint64_t dims[2] = {cuuint64_t(n), cuuint64_t(features)},
                     strides[1] = {n * sizeof(float)};
    const cuuint32_t box[2] = {16 * T, BK};
    const CUtensorMap p = encode_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, P, dims, strides, box,
                                     CU_TENSOR_MAP_SWIZZLE_NONE);
    const CUtensorMap q = encode_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, Q, dims, strides, box,
                                     CU_TENSOR_MAP_SWIZZLE_NONE);
    manhattan_tma<T><<<dim3(n / (16 * T), n / (16 * T)), 256>>>(p, q, out, n, features);
}

int main()
{
    const int n = 4096, features = 256;
    float *P = device_array<float>(features * n), *Q = device_array<float>(features * n),
          *out = device_array<float>(n * n);
    manhattan_naive<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(P, Q, out, n, features);
    manhattan_tiled<2><<<dim3(n / 32, n / 32), 256>>>(P, Q, out, n, features);
    manhattan_tiled<4><<<dim3(n / 64, n / 64), 256>>>(P, Q, out, n, features);
    run_tma<2>(P, Q, out, n, features);
    run_tma<8>(P, Q, out, n, features);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
