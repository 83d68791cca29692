// Rotary position embedding of fp16 [token][head][128], turning elements i and i + 64 together.
// Architectures: sm_90
#include <cuda_fp16.h>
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

// From aligned memory into four registers.
__device__ __forceinline__ void copy4(float *r, const float *p)
{
    const float4 v = load4(p);
    r[0] = v.x, r[1] = v.y, r[2] = v.z, r[3] = v.w;
}

constexpr int HEADS = 32, D = 128;

// One pair for each thread, which works out its own angle.
__global__ void rotary_direct(const half *x, half *y, int seq, float log2_base)
{
    const int id = blockIdx.x * 256 + threadIdx.x, i = id % 64, at = id / 64 * D + i;
    const float angle = id / (64 * HEADS) % seq * exp2f(-log2_base * i / 64);
    float s, c;
    sincospif(angle * 0.31830989f, &s, &c);
    const float a = x[at], b = x[at + 64];
    y[at] = a * c - b * s, y[at + 64] = a * s + b * c;
}

// One block of 64 for each token reads a table of (cos, sin) and walks over the heads.
__global__ void rotary_table(const half *x, half *y, const float2 *table, int seq)
{
    const float2 t = table[blockIdx.x % seq * 64 + threadIdx.x];
    for (int h = 0; h < HEADS; ++h) {
        const int at = (blockIdx.x * HEADS + h) * D + threadIdx.x;
        const float a = x[at], b = x[at + 64];
        y[at] = a * t.x - b * t.y, y[at + 64] = a * t.y + b * t.x;
    }
}

struct __align__(16) Eight
{
    half v[8];
};

// Eight pairs for each thread, in 16-byte accesses.
__global__ void rotary_vector(const Eight *x, Eight *y, const float *table, int seq)
{
    const int i = threadIdx.x % 8, at = (blockIdx.x * HEADS + threadIdx.x / 8) * 16 + i;
    Eight lo = x[at], hi = x[at + 8];
    float t[16];
#pragma unroll
    for (int p = 0; p < 4; ++p)
        copy4(t + p * 4, table + blockIdx.x % seq * D + i * 16 + p * 4);
#pragma unroll
    for (int e = 0; e < 8; ++e) {
        const float a = lo.v[e], b = hi.v[e];
        lo.v[e] = a * t[2 * e] - b * t[2 * e + 1], hi.v[e] = a * t[2 * e + 1] + b * t[2 * e];
    }
    y[at] = lo, y[at + 8] = hi;
}

int main()
{
    const int seq = 3072, tokens = 4 * seq, count = tokens * HEADS * D;
    half *x = device_array<half>(count), *y = device_array<half>(count);
    float *table = device_array<float>(seq * D);
    rotary_direct<<<count / 512, 256>>>(x, y, seq, 13.287712f);
    rotary_table<<<tokens, 64>>>(x, y, reinterpret_cast<float2 *>(table), seq);
    rotary_vector<<<tokens, 8 * HEADS>>>(reinterpret_cast<Eight *>(x), reinterpret_cast<Eight *>(y),
                                         table, seq);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
