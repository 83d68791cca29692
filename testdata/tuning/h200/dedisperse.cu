// Sums 512 frequency channels along 128 trial delay curves, for 32,768 time samples. A thread takes
// TRIALS curves and SAMPLES samples, which are adjacent or STRIDED by the block's width.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef BLOCK_X // Values: 8 32 128
#define BLOCK_X 32
#endif
#ifndef BLOCK_Y // Values: 1 8
#define BLOCK_Y 8
#endif
#ifndef SAMPLES // Values: 2 8
#define SAMPLES 2
#endif
#ifndef TRIALS // Values: 1 4
#define TRIALS 4
#endif
#ifndef STRIDED // Values: 0 1
#define STRIDED 1
#endif

constexpr int kChannels = 512;
constexpr int kStride = STRIDED ? BLOCK_X : 1;

// In samples: at most four for each trial.
__device__ inline int delay(int trial, int channel)
{
    return trial * channel * channel >> 16;
}

__global__ void dedisperse(const float *__restrict__ signal, float *__restrict__ out, int samples,
                           int pitch)
{
    const int time = blockIdx.x * BLOCK_X * SAMPLES + threadIdx.x * (STRIDED ? 1 : SAMPLES);
    const int trial = (blockIdx.y * BLOCK_Y + threadIdx.y) * TRIALS;
    float sum[TRIALS][SAMPLES] = {};
#pragma unroll 2
    for (int channel = 0; channel < kChannels; ++channel) {
#pragma unroll
        for (int t = 0; t < TRIALS; ++t) {
            const float *from = &signal[channel * pitch + time + delay(trial + t, channel)];
#pragma unroll
            for (int s = 0; s < SAMPLES; ++s)
                sum[t][s] += from[s * kStride];
        }
    }
#pragma unroll
    for (int t = 0; t < TRIALS; ++t) {
#pragma unroll
        for (int s = 0; s < SAMPLES; ++s)
            out[(trial + t) * samples + time + s * kStride] = sum[t][s];
    }
}

int main()
{
    const int samples = 32768, trials = 128;
    const int pitch = samples + 4 * trials;
    float *signal, *out;
    cudaMalloc(&signal, kChannels * pitch * sizeof(float));
    cudaMalloc(&out, trials * samples * sizeof(float));
    cudaMemset(signal, 0, kChannels * pitch * sizeof(float));

    const dim3 grid(samples / (BLOCK_X * SAMPLES), trials / (BLOCK_Y * TRIALS));
    const dim3 block(BLOCK_X, BLOCK_Y);
#ifdef TIMED
    randomise(signal, kChannels * pitch, 1);
    for (Timer timer(out, trials * samples); timer.next();)
#endif
        dedisperse<<<grid, block>>>(signal, out, samples, pitch);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(signal);
    cudaFree(out);
    return failed;
}
