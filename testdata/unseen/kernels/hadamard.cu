// The Walsh-Hadamard transform of fp32 rows of 4096. A block takes one row.
// Architectures: sm_90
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

constexpr int N = 4096;

// Twelve radix-2 rounds in shared memory.
__global__ void __launch_bounds__(512) hadamard_radix2(const float *in, float *out)
{
    __shared__ float row[N];
    for (int i = threadIdx.x; i < N; i += 512)
        row[i] = in[blockIdx.x * N + i];
    for (int d = 1; d < N; d *= 2) {
        __syncthreads();
        for (int p = threadIdx.x; p < N / 2; p += 512) {
            const int i = 2 * p - (p & (d - 1));
            const float a = row[i], b = row[i + d];
            row[i] = a + b, row[i + d] = a - b;
        }
    }
    __syncthreads();
    for (int i = threadIdx.x; i < N; i += 512)
        out[blockIdx.x * N + i] = row[i];
}

template <int COUNT> __device__ __forceinline__ void butterflies(float (&v)[COUNT])
{
#pragma unroll
    for (int d = 1; d < COUNT; d *= 2)
#pragma unroll
        for (int i = 0; i < COUNT; ++i)
            if (!(i & d)) {
                const float a = v[i], b = v[i + d];
                v[i] = a + b, v[i + d] = a - b;
            }
}

// Three radix-16 rounds in registers. PAD spreads the exchanges between them over the banks.
template <int PAD>
__global__ void __launch_bounds__(256)
    hadamard_radix16(const float *__restrict__ in, float *__restrict__ out)
{
    __shared__ float row[N + PAD * N / 16];
    auto at = [](int i) { return i + PAD * (i / 16); };
    const int t = threadIdx.x, middle = t / 16 * 256 + t % 16;
    float v[16];
#pragma unroll
    for (int i = 0; i < 16; ++i)
        v[i] = in[blockIdx.x * N + i * 256 + t];
    butterflies(v);
#pragma unroll
    for (int i = 0; i < 16; ++i)
        row[at(i * 256 + t)] = v[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 16; ++i)
        v[i] = row[at(t * 16 + i)];
    butterflies(v);
#pragma unroll
    for (int i = 0; i < 16; ++i)
        row[at(t * 16 + i)] = v[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 16; ++i)
        v[i] = row[at(middle + i * 16)];
    butterflies(v);
#pragma unroll
    for (int i = 0; i < 16; ++i)
        out[blockIdx.x * N + middle + i * 16] = v[i];
}

// One warp holds the whole row: seven rounds in registers and five by shuffles.
__global__ void __launch_bounds__(32)
    hadamard_shuffle(const float4 *__restrict__ in, float4 *__restrict__ out)
{
    const int lane = threadIdx.x, first = blockIdx.x * (N / 4) + lane;
    float v[128];
#pragma unroll
    for (int i = 0; i < 32; ++i) {
        const float4 x = in[first + i * 32];
        v[4 * i] = x.x, v[4 * i + 1] = x.y, v[4 * i + 2] = x.z, v[4 * i + 3] = x.w;
    }
    butterflies(v);
#pragma unroll 1
    for (int d = 1; d < 32; d *= 2) {
        const float sign = lane & d ? -1.f : 1.f;
#pragma unroll
        for (int i = 0; i < 128; ++i)
            v[i] = fmaf(sign, v[i], __shfl_xor_sync(0xffffffff, v[i], d));
    }
#pragma unroll
    for (int i = 0; i < 32; ++i)
        out[first + i * 32] = make_float4(v[4 * i], v[4 * i + 1], v[4 * i + 2], v[4 * i + 3]);
}

int main()
{
    const int rows = 8192;
    float *in = device_array<float>(rows * N), *out = device_array<float>(rows * N);
    hadamard_radix2<<<rows, 512>>>(in, out);
    hadamard_radix16<0><<<rows, 256>>>(in, out);
    hadamard_radix16<1><<<rows, 256>>>(in, out);
    hadamard_shuffle<<<rows, 32>>>((float4 *)in, (float4 *)out);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
