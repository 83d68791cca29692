// One step of the acoustic wave equation with a 25-point stencil in fp32. The present field u has
// a halo of 4; the older field is overwritten with the next.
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

__device__ __forceinline__ void tma_load_3d(void *dst, const CUtensorMap *map, int x, int y, int z,
                                            uint64_t *bar)
{
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(smem_u32(dst)),
                 "l"(map), "r"(x), "r"(y), "r"(z), "r"(smem_u32(bar))
                 : "memory");
}

constexpr int R = 4, NX = 512, NY = 320, NZ = 256, PITCH = NX + 2 * R, PLANE = PITCH * (NY + 2 * R);

__constant__ float weight[R + 1] = {-8.541667f, 1.6f, -0.2f, 0.02539683f, -0.001785714f};

__device__ __forceinline__ int padded(int x, int y, int z)
{
    return (z + R) * PLANE + (y + R) * PITCH + x + R;
}

// column holds the nine values along z, and p points at the centre in a plane of the given pitch.
__device__ __forceinline__ void advance(const float (&column)[2 * R + 1], const float *p, int pitch,
                                        const float *speed, float *field, int at)
{
    float laplacian = weight[0] * column[R];
#pragma unroll
    for (int d = 1; d <= R; ++d)
        laplacian += weight[d] *
                     (p[-d] + p[d] + p[-d * pitch] + p[d * pitch] + column[R - d] + column[R + d]);
    field[at] = 2.f * column[R] - field[at] + speed[at] * laplacian;
}

__device__ __forceinline__ void push(float (&column)[2 * R + 1], float value)
{
#pragma unroll
    for (int d = 0; d < 2 * R; ++d)
        column[d] = column[d + 1];
    column[2 * R] = value;
}

// A thread marches through DEPTH planes (1: a thread per cell) and leaves x and y to the caches.
template <int DEPTH>
__global__ void wave_cached(const float *__restrict__ u, const float *__restrict__ speed,
                            float *__restrict__ field)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
              z0 = blockIdx.z * DEPTH;
    float column[2 * R + 1] = {};
#pragma unroll
    for (int d = -R; d < R; ++d)
        push(column, u[padded(x, y, z0 + d)]);
    for (int z = z0; z < z0 + DEPTH; ++z) {
        push(column, u[padded(x, y, z + R)]);
        advance(column, u + padded(x, y, z), PITCH, speed, field, (z * NY + y) * NX + x);
    }
}

// The present plane goes through shared memory, and the block marches through all of z.
__global__ void __launch_bounds__(512)
    wave_shared(const float *__restrict__ u, const float *__restrict__ speed,
                float *__restrict__ field)
{
    __shared__ float tile[16 + 2 * R][32 + 2 * R];
    const int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 32 + tx,
              y = blockIdx.y * 16 + ty;
    float column[2 * R + 1] = {};
#pragma unroll
    for (int d = -R; d < R; ++d)
        push(column, u[padded(x, y, d)]);
    for (int z = 0; z < NZ; ++z) {
        const float *p = u + padded(x, y, z);
        push(column, p[R * PLANE]);
        __syncthreads();
        tile[ty + R][tx + R] = column[R];
        if (ty < R)
            tile[ty][tx + R] = p[-R * PITCH], tile[ty + 16 + R][tx + R] = p[16 * PITCH];
        if (tx < R)
            tile[ty + R][tx] = p[-R], tile[ty + R][tx + 32 + R] = p[32];
        __syncthreads();
        advance(column, &tile[ty + R][tx + R], 32 + 2 * R, speed, field, (z * NY + y) * NX + x);
    }
}

// TMA fills a ring with the five planes in use and AHEAD more; a thread owns ROWS columns.
template <int ROWS, int DEPTH, int AHEAD>
__global__ void __launch_bounds__(256)
    wave_tma(const __grid_constant__ CUtensorMap u, const float *__restrict__ speed,
             float *__restrict__ field)
{
    constexpr int SLOTS = R + 1 + AHEAD, PLANES = DEPTH + 2 * R;
    __shared__ __align__(128) float ring[SLOTS][8 * ROWS + 2 * R][32 + 2 * R];
    __shared__ uint64_t full[SLOTS];
    static_assert(sizeof(ring[0]) % 128 == 0);
    const int tx = threadIdx.x, ty = threadIdx.y, x0 = blockIdx.x * 32, y0 = blockIdx.y * 8 * ROWS,
              z0 = blockIdx.z * DEPTH;
    mbar_setup(full, SLOTS, 1);
    auto fetch = [&](int plane) {
        if (tx != 0 || ty != 0 || plane >= PLANES)
            return;
        mbar_expect_tx(&full[plane % SLOTS], sizeof(ring[0]));
        tma_load_3d(ring[plane % SLOTS], &u, x0, y0, z0 + plane, &full[plane % SLOTS]);
    };
    for (int plane = 0; plane < AHEAD; ++plane)
        fetch(plane);
    float column[ROWS][2 * R + 1] = {};
    for (int plane = 0; plane < PLANES; ++plane) {
        fetch(plane + AHEAD);
        mbar_wait(&full[plane % SLOTS], plane / SLOTS % 2);
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            push(column[r], ring[plane % SLOTS][ty * ROWS + r + R][tx + R]);
        if (plane >= 2 * R) {
#pragma unroll
            for (int r = 0; r < ROWS; ++r)
                advance(column[r], &ring[(plane - R) % SLOTS][ty * ROWS + r + R][tx + R],
                        32 + 2 * R, speed, field,
                        ((z0 + plane - 2 * R) * NY + y0 + ty * ROWS + r) * NX + x0 + tx);
        }
        __syncthreads();
    }
}

template <int ROWS, int DEPTH, int AHEAD> void run_tma(float *u, const float *speed, float *field)
{
    const cuuint64_t dims[3] = {PITCH, NY + 2 * R, NZ + 2 * R},
                     strides[2] = {PITCH * sizeof(float), PLANE * sizeof(float)};
    const cuuint32_t box[3] = {32 + 2 * R, 8 * ROWS + 2 * R, 1};
    const CUtensorMap map = encode_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 3, u, dims, strides, box,
                                       CU_TENSOR_MAP_SWIZZLE_NONE);
    wave_tma<ROWS, DEPTH, AHEAD>
        <<<dim3(NX / 32, NY / (8 * ROWS), NZ / DEPTH), dim3(32, 8)>>>(map, speed, field);
}

int main()
{
    float *u = device_array<float>(PLANE * (NZ + 2 * R)),
          *speed = device_array<float>(NX * NY * NZ), *field = device_array<float>(NX * NY * NZ);
    wave_cached<1><<<dim3(NX / 32, NY / 8, NZ), dim3(32, 8)>>>(u, speed, field);
    wave_cached<64><<<dim3(NX / 32, NY / 8, NZ / 64), dim3(32, 8)>>>(u, speed, field);
    wave_shared<<<dim3(NX / 32, NY / 16), dim3(32, 16)>>>(u, speed, field);
    run_tma<1, 256, 1>(u, speed, field);
    run_tma<4, 64, 2>(u, speed, field);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
