// Black-Scholes prices of 8 Mi calls, each averaged over 16 volatilities. BLOCKS blocks stride over
// the options, and UNROLL applies to the volatilities. FAST selects the approximate intrinsics.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 64 256 1024
#define THREADS 256
#endif
#ifndef BLOCKS // Values: 132 600 8192
#define BLOCKS 600
#endif
#ifndef UNROLL // Values: 1 4
#define UNROLL 4
#endif
#ifndef FAST // Values: 0 1
#define FAST 1
#endif

constexpr int kScenarios = 16, kUnroll = UNROLL;
constexpr float kRate = 0.03f;

__device__ inline float divide(float a, float b)
{
    return FAST ? __fdividef(a, b) : a / b;
}

__device__ inline float exponential(float x)
{
    return FAST ? __expf(x) : expf(x);
}

// The normal distribution function, by a three-term approximation of its tail.
__device__ inline float cumulative(float x)
{
    const float t = divide(1.0f, 1 + 0.33267f * fabsf(x));
    const float density = 0.39894228f * exponential(-0.5f * x * x);
    const float tail = density * t * (0.4361836f + t * (-0.1201676f + t * 0.9372980f));
    return 0.5f + copysignf(0.5f - tail, x);
}

// The inputs are in [-1, 1), and are scaled here.
__global__ void __launch_bounds__(THREADS)
    options(const float *__restrict__ spots, const float *__restrict__ strikes,
            const float *__restrict__ terms, float *__restrict__ out, int n)
{
#pragma unroll 1
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += BLOCKS * THREADS) {
        const float spot = 100 + 30 * spots[i], strike = 100 + 30 * strikes[i],
                    years = 2 + terms[i];
        const float present = strike * exponential(-kRate * years), ratio = divide(spot, present);
        const float moneyness = FAST ? __logf(ratio) : logf(ratio), root = sqrtf(years);
        float sum = 0;
#pragma unroll kUnroll
        for (int s = 0; s < kScenarios; ++s) {
            const float spread = (0.15f + 0.02f * s) * root;
            const float d = divide(moneyness, spread) + 0.5f * spread;
            sum += spot * cumulative(d) - present * cumulative(d - spread);
        }
        out[i] = sum / kScenarios;
    }
}

int main()
{
    const int n = 8 << 20;
    float *spots, *strikes, *terms, *out;
    cudaMalloc(&spots, n * sizeof(float));
    cudaMalloc(&strikes, n * sizeof(float));
    cudaMalloc(&terms, n * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    cudaMemset(spots, 0, n * sizeof(float));
    cudaMemset(strikes, 0, n * sizeof(float));
    cudaMemset(terms, 0, n * sizeof(float));

#ifdef TIMED
    randomise(spots, n, 1);
    randomise(strikes, n, 2);
    randomise(terms, n, 3);
    for (Timer timer(out, n); timer.next();)
#endif
        options<<<BLOCKS, THREADS>>>(spots, strikes, terms, out, n);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(spots);
    cudaFree(strikes);
    cudaFree(terms);
    cudaFree(out);
    return failed;
}
