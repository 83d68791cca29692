// A 9 x 9 convolution of an fp32 image, with zeros beyond its edges.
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

constexpr int R = 4, TAPS = 2 * R + 1;

struct Weights {
    float at[TAPS][TAPS];
};

__device__ __forceinline__ float pixel(const float *in, int x, int y, int w, int h)
{
    return x >= 0 && x < w && y >= 0 && y < h ? in[y * w + x] : 0.f;
}

// Every tap is a guarded global load.
__global__ void filter_direct(const float *__restrict__ in, float *__restrict__ out, Weights k,
                              int w, int h)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0.f;
#pragma unroll
    for (int j = 0; j < TAPS; ++j)
#pragma unroll
        for (int i = 0; i < TAPS; ++i)
            sum += k.at[j][i] * pixel(in, x + i - R, y + j - R, w, h);
    out[y * w + x] = sum;
}

// A tile with its halo in shared memory; a thread computes a column of ROWS outputs.
template <int ROWS>
__global__ void __launch_bounds__(256)
    filter_shared(const float *__restrict__ in, float *__restrict__ out, Weights k, int w, int h)
{
    constexpr int TW = 32 + 2 * R, TH = 8 * ROWS + 2 * R;
    __shared__ float tile[TH][TW];
    const int x0 = blockIdx.x * 32, y0 = blockIdx.y * 8 * ROWS, tx = threadIdx.x, ty = threadIdx.y;
    for (int i = ty * 32 + tx; i < TW * TH; i += 256)
        tile[i / TW][i % TW] = pixel(in, x0 + i % TW - R, y0 + i / TW - R, w, h);
    __syncthreads();
    float sum[ROWS] = {};
#pragma unroll
    for (int j = 0; j < TAPS + ROWS - 1; ++j)
#pragma unroll
        for (int i = 0; i < TAPS; ++i) {
            const float v = tile[ty * ROWS + j][tx + i];
#pragma unroll
            for (int r = 0; r < ROWS; ++r)
                if (j - r >= 0 && j - r < TAPS)
                    sum[r] += k.at[j - r][i] * v;
        }
#pragma unroll
    for (int r = 0; r < ROWS; ++r)
        out[(y0 + ty * ROWS + r) * w + x0 + tx] = sum[r];
}

// TMA fetches the tile and fills in the zeros; a thread computes 4 x ROWS outputs.
template <int ROWS>
__global__ void __launch_bounds__(256)
    filter_tma(const __grid_constant__ CUtensorMap in, float *__restrict__ out, Weights k, int w)
{
    __shared__ __align__(128) float4 tile[8 * ROWS + 2 * R][34];
    __shared__ uint64_t full;
    const int x0 = blockIdx.x * 128, y0 = blockIdx.y * 8 * ROWS, tx = threadIdx.x, ty = threadIdx.y;
    mbar_setup(&full, 1, 1);
    if (tx == 0 && ty == 0) {
        mbar_expect_tx(&full, sizeof(tile));
        tma_load_2d(tile, &in, x0 - R, y0 - R, &full);
    }
    mbar_wait(&full, 0);
    float sum[ROWS][4] = {};
#pragma unroll
    for (int j = 0; j < TAPS + ROWS - 1; ++j) {
        const float4 *line = &tile[ty * ROWS + j][tx];
        const float4 a = line[0], b = line[1], c = line[2];
        const float v[12] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w};
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            if (j - r >= 0 && j - r < TAPS) {
#pragma unroll
                for (int i = 0; i < TAPS; ++i)
#pragma unroll
                    for (int e = 0; e < 4; ++e)
                        sum[r][e] += k.at[j - r][i] * v[i + e];
            }
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r)
        *reinterpret_cast<float4 *>(out + (y0 + ty * ROWS + r) * w + x0 + 4 * tx) =
            make_float4(sum[r][0], sum[r][1], sum[r][2], sum[r][3]);
}

template <int ROWS> void run_tma(float *in, float *out, const Weights &k, int w, int h)
{
    const cuuint64_t dims[2] = {cuuint64_t(w), cuuint64_t(h)}, strides[1] = {w * sizeof(float)};
    const cuuint32_t box[2] = {128 + 2 * R, 8 * ROWS + 2 * R};
    const CUtensorMap map = encode_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, in, dims, strides, box,
                                       CU_TENSOR_MAP_SWIZZLE_NONE);
    filter_tma<ROWS><<<dim3(w / 128, h / (8 * ROWS)), dim3(32, 8)>>>(map, out, k, w);
}

int main()
{
    const int w = 7680, h = 4096;
    float *in = device_array<float>(w * h), *out = device_array<float>(w * h);
    Weights k;
    for (int j = 0; j < TAPS; ++j)
        for (int i = 0; i < TAPS; ++i)
            k.at[j][i] = 1.f / (1 + i + j);
    filter_direct<<<dim3(w / 32, h / 8), dim3(32, 8)>>>(in, out, k, w, h);
    filter_shared<1><<<dim3(w / 32, h / 8), dim3(32, 8)>>>(in, out, k, w, h);
    filter_shared<8><<<dim3(w / 32, h / 64), dim3(32, 8)>>>(in, out, k, w, h);
    run_tma<1>(in, out, k, w, h);
    run_tma<4>(in, out, k, w, h);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
