// Adds the sum and the sum of squares of each channel of an NHWC fp16 tensor to out[2][CHANNELS].
// Architectures: sm_90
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

__device__ __forceinline__ float warp_sum(float v)
{
#pragma unroll
    for (int d = 16; d > 0; d >>= 1)
        v += __shfl_xor_sync(0xffffffff, v, d);
    return v;
}

constexpr int CHANNELS = 512;

// A block per channel, so that the lanes read a row apart.
__global__ void moments_channel(const half *in, float *out, int rows)
{
    float sum = 0.f, squares = 0.f;
    for (int r = threadIdx.x; r < rows; r += blockDim.x) {
        const float v = __half2float(in[r * CHANNELS + blockIdx.x]);
        sum += v, squares += v * v;
    }
    sum = warp_sum(sum), squares = warp_sum(squares);
    if (threadIdx.x % 32 == 0) {
        atomicAdd(out + blockIdx.x, sum);
        atomicAdd(out + CHANNELS + blockIdx.x, squares);
    }
}

// A thread per channel and slab of SLAB rows.
template <int SLAB> __global__ void moments_slab(const half *__restrict__ in, float *out)
{
    const int channel = blockIdx.x * blockDim.x + threadIdx.x;
    in += blockIdx.y * SLAB * CHANNELS + channel;
    float sum = 0.f, squares = 0.f;
#pragma unroll 8
    for (int r = 0; r < SLAB; ++r) {
        const float v = __half2float(in[r * CHANNELS]);
        sum += v, squares += v * v;
    }
    atomicAdd(out + channel, sum);
    atomicAdd(out + CHANNELS + channel, squares);
}

// Eight channels to a thread; the block's eight rows of threads meet in shared memory.
__global__ void __launch_bounds__(512)
    moments_vector(const uint4 *__restrict__ in, float *out, int rows)
{
    __shared__ float partial[8][2][CHANNELS];
    float sum[8] = {}, squares[8] = {};
#pragma unroll 4
    for (int r = blockIdx.x * 8 + threadIdx.y; r < rows; r += gridDim.x * 8) {
        const uint4 packed = in[r * (CHANNELS / 8) + threadIdx.x];
#pragma unroll
        for (int e = 0; e < 8; ++e) {
            const float v = __half2float(reinterpret_cast<const half *>(&packed)[e]);
            sum[e] += v, squares[e] += v * v;
        }
    }
#pragma unroll
    for (int e = 0; e < 8; ++e) {
        partial[threadIdx.y][0][threadIdx.x * 8 + e] = sum[e];
        partial[threadIdx.y][1][threadIdx.x * 8 + e] = squares[e];
    }
    __syncthreads();
    const int channel = threadIdx.y * 64 + threadIdx.x;
    for (int which = 0; which < 2; ++which) {
        float total = 0.f;
        for (int y = 0; y < 8; ++y)
            total += partial[y][which][channel];
        atomicAdd(out + which * CHANNELS + channel, total);
    }
}

int main()
{
    const int rows = 128 * 28 * 28;
    half *in = device_array<half>(rows * CHANNELS);
    float *out = device_array<float>(2 * CHANNELS);
    moments_channel<<<CHANNELS, 512>>>(in, out, rows);
    moments_slab<2048><<<dim3(CHANNELS / 128, rows / 2048), 128>>>(in, out);
    moments_slab<128><<<dim3(CHANNELS / 128, rows / 128), 128>>>(in, out);
    moments_vector<<<132 * 2, dim3(64, 8)>>>((uint4 *)in, out, rows);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
