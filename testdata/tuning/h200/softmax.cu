// The softmax of 8,192 rows of 8,192 floats, a block to a row. Between its three passes, a row is
// read again (KEEP 0), or kept in registers (1) or in shared memory (2).
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 128 256 512 1024
#define THREADS 256
#endif
#ifndef VECTOR // Values: 1 2 4
#define VECTOR 4
#endif
#ifndef KEEP // Values: 0 1 2
#define KEEP 1
#endif

constexpr int kCols = 8192, kSteps = kCols / (THREADS * VECTOR), kWarps = THREADS / 32;
constexpr int kUnroll = KEEP == 1 ? kSteps : 4; // registers need constant indices

struct alignas(4 * VECTOR) Pack {
    float at[VECTOR];
};

template <bool Max> __device__ float across_block(float value)
{
    __shared__ float partial[kWarps];
    const auto fold = [&](int lanes) {
#pragma unroll
        for (int step = lanes / 2; step > 0; step /= 2) {
            const float other = __shfl_xor_sync(~0u, value, step);
            value = Max ? fmaxf(value, other) : value + other;
        }
    };
    fold(32);
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = value;
    __syncthreads();
    value = partial[threadIdx.x % kWarps];
    fold(kWarps);
    return value;
}

__global__ void __launch_bounds__(THREADS)
    softmax(const Pack *__restrict__ in, Pack *__restrict__ out)
{
    in += blockIdx.x * (kCols / VECTOR) + threadIdx.x;
    out += blockIdx.x * (kCols / VECTOR) + threadIdx.x;
#if KEEP == 2
    __shared__ Pack row[kCols / VECTOR];
    Pack *kept = row + threadIdx.x;
#else
    Pack kept[kSteps];
#endif
    constexpr int kStride = KEEP == 2 ? THREADS : 1;

    float peak = -1e30f, total = 0;
#pragma unroll kUnroll
    for (int i = 0; i < kSteps; ++i) {
        const Pack pack = in[i * THREADS];
#pragma unroll
        for (int v = 0; v < VECTOR; ++v)
            peak = fmaxf(peak, pack.at[v]);
        if (KEEP)
            kept[i * kStride] = pack;
    }
    peak = across_block<true>(peak);
#pragma unroll kUnroll
    for (int i = 0; i < kSteps; ++i) {
        Pack pack = KEEP ? kept[i * kStride] : in[i * THREADS];
#pragma unroll
        for (int v = 0; v < VECTOR; ++v) {
            pack.at[v] = expf(pack.at[v] - peak);
            total += pack.at[v];
        }
        if (KEEP)
            kept[i * kStride] = pack;
    }
    const float scale = 1 / across_block<false>(total);
#pragma unroll kUnroll
    for (int i = 0; i < kSteps; ++i) {
        Pack pack = KEEP ? kept[i * kStride] : in[i * THREADS];
#pragma unroll
        for (int v = 0; v < VECTOR; ++v)
            pack.at[v] = scale * (KEEP ? pack.at[v] : expf(pack.at[v] - peak));
        out[i * THREADS] = pack;
    }
}

int main()
{
    const int rows = 8192, count = rows * kCols;
    float *in, *out;
    cudaMalloc(&in, count * sizeof(float));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(in, 0, count * sizeof(float));

#ifdef TIMED
    randomise(in, count, 1);
    for (Timer timer(out, count); timer.next();)
#endif
        softmax<<<rows, THREADS>>>(reinterpret_cast<Pack *>(in), reinterpret_cast<Pack *>(out));
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(out);
    return failed;
}
