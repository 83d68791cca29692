// An FIR filter of 256 taps on 16 Mi stereo samples in half2 arithmetic. A thread makes OUTPUTS
// adjacent samples, CHUNK taps at a time. PAD adds a word after each thread's samples in shared
// memory. The taps are in constant memory if CONSTANT is set, else in shared memory.
#include <cuda_fp16.h>
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 64 256
#define THREADS 256
#endif
#ifndef OUTPUTS // Values: 2 4 16
#define OUTPUTS 4
#endif
#ifndef CHUNK // Values: 16 64
#define CHUNK 16
#endif
#ifndef PAD // Values: 0 1
#define PAD 1
#endif
#ifndef CONSTANT // Values: 0 1
#define CONSTANT 1
#endif

constexpr int kTaps = 256, kTile = THREADS * OUTPUTS;

#if CONSTANT
__constant__ __half2 table[kTaps];
#endif

__host__ __device__ constexpr int padded(int i)
{
    return i + i / OUTPUTS * PAD;
}

__global__ void fir(const __half2 *__restrict__ in, const __half2 *__restrict__ taps,
                    float2 *__restrict__ out)
{
    __shared__ __align__(16) __half2 tile[padded(kTile + kTaps)];
#if !CONSTANT
    __shared__ __align__(16) __half2 table[kTaps];
    for (int i = threadIdx.x; i < kTaps; i += THREADS)
        table[i] = taps[i];
#endif
#pragma unroll
    for (int i = 0; i < kTile + kTaps; i += THREADS)
        tile[padded(i + threadIdx.x)] = in[blockIdx.x * kTile + i + threadIdx.x];
    __syncthreads();

    __half2 sum[OUTPUTS];
#pragma unroll
    for (int o = 0; o < OUTPUTS; ++o)
        sum[o] = __float2half2_rn(0.0f);
    const __half2 *next = tile + threadIdx.x * padded(OUTPUTS);
#pragma unroll 1
    for (int first = 0; first < kTaps; first += CHUNK, next += padded(CHUNK)) {
        __half2 window[CHUNK + OUTPUTS - 1];
#pragma unroll
        for (int i = 0; i < CHUNK + OUTPUTS - 1; ++i)
            window[i] = next[padded(i)];
#pragma unroll
        for (int t = 0; t < CHUNK; ++t) {
#pragma unroll
            for (int o = 0; o < OUTPUTS; ++o)
                sum[o] = __hfma2(table[first + t], window[t + o], sum[o]);
        }
    }
#pragma unroll
    for (int o = 0; o < OUTPUTS; ++o)
        out[blockIdx.x * kTile + threadIdx.x * OUTPUTS + o] = __half22float2(sum[o]);
}

int main()
{
    const int n = 16 << 20, inputs = 2 * (n + kTaps);
    __half *in, *taps;
    float *out;
    cudaMalloc(&in, inputs * sizeof(__half));
    cudaMalloc(&taps, 2 * kTaps * sizeof(__half));
    cudaMalloc(&out, 2 * n * sizeof(float));
    cudaMemset(in, 0, inputs * sizeof(__half));
    cudaMemset(taps, 0, 2 * kTaps * sizeof(__half));

    const int blocks = n / kTile;
#ifdef TIMED
    randomise(in, inputs, 1);
    randomise(taps, 2 * kTaps, 2);
#endif
#if CONSTANT
    cudaMemcpyToSymbol(table, taps, sizeof(table), 0, cudaMemcpyDeviceToDevice);
#endif
#ifdef TIMED
    for (Timer timer(out, 2 * n); timer.next();)
#endif
        fir<<<blocks, THREADS>>>(reinterpret_cast<__half2 *>(in), reinterpret_cast<__half2 *>(taps),
                                 reinterpret_cast<float2 *>(out));
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(taps);
    cudaFree(out);
    return failed;
}
