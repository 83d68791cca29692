// C = alpha * A * B + beta * C in fp32, with a short sum; all three matrices are row-major.
// Architectures: sm_90
#include <cuda_runtime.h>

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

__device__ __forceinline__ float4 load4(const float *p)
{
    return *reinterpret_cast<const float4 *>(p);
}

__device__ __forceinline__ void store4(float *p, float4 v)
{
    *reinterpret_cast<float4 *>(p) = v;
}

// From aligned memory into four registers.
__device__ __forceinline__ void copy4(float *r, const float *p)
{
    const float4 v = load4(p);
    r[0] = v.x, r[1] = v.y, r[2] = v.z, r[3] = v.w;
}

__device__ __forceinline__ void write4(float *p, const float *r)
{
    store4(p, make_float4(r[0], r[1], r[2], r[3]));
}

// One output for each thread. Lanes run down a column of C, or along a row if COALESCED.
template <bool COALESCED>
__global__ void rectmm_naive(const float *A, const float *B, float *C, int n, int k, float alpha,
                             float beta)
{
    const int row = blockIdx.y * 32 + (COALESCED ? threadIdx.y : threadIdx.x);
    const int col = blockIdx.x * 32 + (COALESCED ? threadIdx.x : threadIdx.y);
    float sum = 0;
    for (int i = 0; i < k; ++i)
        sum += A[row * k + i] * B[i * n + col];
    C[row * n + col] = alpha * sum + beta * C[row * n + col];
}

// 32 x 32 tiles in shared memory.
__global__ void rectmm_shared(const float *A, const float *B, float *C, int n, int k, float alpha,
                              float beta)
{
    __shared__ float as[32][32], bs[32][32];
    const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y,
              col = blockIdx.x * 32 + x;
    float sum = 0;
    for (int k0 = 0; k0 < k; k0 += 32) {
        as[y][x] = A[row * k + k0 + x];
        bs[y][x] = B[(k0 + y) * n + col];
        __syncthreads();
        for (int i = 0; i < 32; ++i)
            sum += as[y][i] * bs[i][x];
        __syncthreads();
    }
    C[row * n + col] = alpha * sum + beta * C[row * n + col];
}

// Each thread sums a strip of 8 rows in a 64 x 64 tile.
__global__ void __launch_bounds__(512)
    rectmm_strip(const float *A, const float *B, float *C, int n, int k, float alpha, float beta)
{
    __shared__ float as[64][8], bs[8][64];
    const int t = threadIdx.x, x = t % 64, y = t / 64;
    float acc[8] = {};
    for (int k0 = 0; k0 < k; k0 += 8) {
        as[t / 8][t % 8] = A[(blockIdx.y * 64 + t / 8) * k + k0 + t % 8];
        bs[y][x] = B[(k0 + y) * n + blockIdx.x * 64 + x];
        __syncthreads();
#pragma unroll
        for (int kk = 0; kk < 8; ++kk)
#pragma unroll
            for (int i = 0; i < 8; ++i)
                acc[i] += as[y * 8 + i][kk] * bs[kk][x];
        __syncthreads();
    }
    C += (blockIdx.y * 64 + y * 8) * n + blockIdx.x * 64 + x;
#pragma unroll
    for (int i = 0; i < 8; ++i)
        C[i * n] = alpha * acc[i] + beta * C[i * n];
}

__device__ __forceinline__ void outer(float (&acc)[8][8], const float (&a)[8], const float (&b)[8])
{
#pragma unroll
    for (int i = 0; i < 8; ++i)
#pragma unroll
        for (int j = 0; j < 8; ++j)
            acc[i][j] += a[i] * b[j];
}

// Each thread sums 8 x 8 outputs of a 128 x 128 tile.
__global__ void __launch_bounds__(256)
    rectmm_square(const float *A, const float *B, float *C, int n, int k, float alpha, float beta)
{
    __shared__ float as[128][8], bs[8][128];
    const int t = threadIdx.x, x = t % 16 * 8, y = t / 16 * 8;
    float acc[8][8] = {}, a[8], b[8];
    for (int k0 = 0; k0 < k; k0 += 8) {
#pragma unroll
        for (int p = 0; p < 4; ++p) {
            const int i = p * 256 + t;
            as[i / 8][i % 8] = A[(blockIdx.y * 128 + i / 8) * k + k0 + i % 8];
            bs[i / 128][i % 128] = B[(k0 + i / 128) * n + blockIdx.x * 128 + i % 128];
        }
        __syncthreads();
#pragma unroll
        for (int kk = 0; kk < 8; ++kk) {
#pragma unroll
            for (int i = 0; i < 8; ++i)
                a[i] = as[y + i][kk], b[i] = bs[kk][x + i];
            outer(acc, a, b);
        }
        __syncthreads();
    }
    C += (blockIdx.y * 128 + y) * n + blockIdx.x * 128 + x;
#pragma unroll
    for (int i = 0; i < 8; ++i)
#pragma unroll
        for (int j = 0; j < 8; ++j)
            C[i * n + j] = alpha * acc[i][j] + beta * C[i * n + j];
}

// A 128 x 128 x BK tile with A transposed. The halves of a thread's patch lie DY and DX apart.
template <int BK, int DY, int DX> struct __align__(16) Tile
{
    float as[BK][128], bs[BK][128];
    struct Fetched {
        float a[BK / 8][4], b[BK / 8][4];
    };

    static __device__ __forceinline__ void fetch(Fetched & f, const float *A, const float *B, int n,
                                                 int k, int k0)
    {
#pragma unroll
        for (int p = 0; p < BK / 8; ++p) {
            const int i = (p * 256 + threadIdx.x) * 4;
            copy4(f.a[p], A + (blockIdx.y * 128 + i / BK) * k + k0 + i % BK);
            copy4(f.b[p], B + (k0 + i / 128) * n + blockIdx.x * 128 + i % 128);
        }
    }

    __device__ __forceinline__ void fill(const Fetched &f)
    {
#pragma unroll
        for (int p = 0; p < BK / 8; ++p) {
            const int i = (p * 256 + threadIdx.x) * 4;
#pragma unroll
            for (int j = 0; j < 4; ++j)
                as[i % BK + j][i / BK] = f.a[p][j];
            write4(&bs[i / 128][i % 128], f.b[p]);
        }
    }

    __device__ __forceinline__ void multiply(float(&acc)[8][8], int y, int x) const
    {
#pragma unroll
        for (int kk = 0; kk < BK; ++kk) {
            float a[8], b[8];
            copy4(a, &as[kk][y]), copy4(a + 4, &as[kk][y + DY]);
            copy4(b, &bs[kk][x]), copy4(b + 4, &bs[kk][x + DX]);
            outer(acc, a, b);
        }
    }

    static __device__ __forceinline__ void store(const float(&acc)[8][8], float *C, int n, int y,
                                                 int x, float alpha, float beta)
    {
#pragma unroll
        for (int i = 0; i < 8; ++i)
#pragma unroll
            for (int j = 0; j < 2; ++j) {
                float c[4], *p = C + (blockIdx.y * 128 + y + i / 4 * DY + i % 4) * n +
                                 blockIdx.x * 128 + x + j * DX;
                copy4(c, p);
#pragma unroll
                for (int e = 0; e < 4; ++e)
                    c[e] = alpha * acc[i][j * 4 + e] + beta * c[e];
                write4(p, c);
            }
    }
};

// 16-byte accesses throughout. Three blocks to an SM leave too few registers.
template <int MIN_BLOCKS>
__global__ void __launch_bounds__(256, MIN_BLOCKS)
    rectmm_vector(const float *A, const float *B, float *C, int n, int k, float alpha, float beta)
{
    using T = Tile<8, 4, 4>;
    __shared__ T tile;
    const int x = threadIdx.x % 16 * 8, y = threadIdx.x / 16 * 8;
    float acc[8][8] = {};
    for (int k0 = 0; k0 < k; k0 += 8) {
        T::Fetched f;
        T::fetch(f, A, B, n, k, k0);
        tile.fill(f);
        __syncthreads();
        tile.multiply(acc, y, x);
        __syncthreads();
    }
    T::store(acc, C, n, y, x, alpha, beta);
}

// Each warp owns 32 x 64 outputs. With two buffers the next tile is fetched during the sums.
template <int BUFFERS>
__global__ void __launch_bounds__(256)
    rectmm_warptile(const float *A, const float *B, float *C, int n, int k, float alpha, float beta)
{
    using T = Tile<16, 16, 32>;
    __shared__ T tile[BUFFERS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int x = warp % 2 * 64 + lane % 8 * 4, y = warp / 2 * 32 + lane / 8 * 4, steps = k / 16;
    float acc[8][8] = {};
    T::Fetched f;
    if constexpr (BUFFERS == 1) {
        for (int s = 0; s < steps; ++s) {
            T::fetch(f, A, B, n, k, s * 16);
            tile[0].fill(f);
            __syncthreads();
            tile[0].multiply(acc, y, x);
            __syncthreads();
        }
    } else {
        T::fetch(f, A, B, n, k, 0);
        tile[0].fill(f);
        for (int s = 0; s < steps; ++s) {
            __syncthreads();
            if (s + 1 < steps)
                T::fetch(f, A, B, n, k, s * 16 + 16);
            tile[s % 2].multiply(acc, y, x);
            if (s + 1 < steps)
                tile[(s + 1) % 2].fill(f);
        }
    }
    T::store(acc, C, n, y, x, alpha, beta);
}

int main()
{
    const int m = 2048, n = 768, k = 352;
    float *A = device_array<float>(m * k), *B = device_array<float>(k * n),
          *C = device_array<float>(m * n);
    const dim3 fine(n / 32, m / 32), coarse(n / 128, m / 128), square(32, 32);
    rectmm_naive<false><<<fine, square>>>(A, B, C, n, k, 1.f, .5f);
    rectmm_naive<true><<<fine, square>>>(A, B, C, n, k, 1.f, .5f);
    rectmm_shared<<<fine, square>>>(A, B, C, n, k, 1.f, .5f);
    rectmm_strip<<<dim3(n / 64, m / 64), 512>>>(A, B, C, n, k, 1.f, .5f);
    rectmm_square<<<coarse, 256>>>(A, B, C, n, k, 1.f, .5f);
    rectmm_vector<2><<<coarse, 256>>>(A, B, C, n, k, 1.f, .5f);
    rectmm_vector<3><<<coarse, 256>>>(A, B, C, n, k, 1.f, .5f);
    rectmm_warptile<1><<<coarse, 256>>>(A, B, C, n, k, 1.f, .5f);
    rectmm_warptile<2><<<coarse, 256>>>(A, B, C, n, k, 1.f, .5f);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
