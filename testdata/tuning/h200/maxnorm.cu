// The largest difference between two arrays of 48 Mi floats. BLOCKS blocks stride over them, a
// thread has UNROLL pairs of loads of VECTOR floats in flight, and each block ends with one atomic.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 64 256 1024
#define THREADS 256
#endif
#ifndef BLOCKS // Values: 132 400 1056 32768
#define BLOCKS 1056
#endif
#ifndef VECTOR // Values: 1 4
#define VECTOR 4
#endif
#ifndef UNROLL // Values: 1 4
#define UNROLL 4
#endif

struct alignas(4 * VECTOR) Pack {
    float at[VECTOR];
};

// The number of packs, n, is a multiple of THREADS * UNROLL.
__global__ void __launch_bounds__(THREADS)
    maxnorm(const Pack *__restrict__ a, const Pack *__restrict__ b, float *__restrict__ out, int n)
{
    __shared__ float partial[THREADS / 32];
    constexpr int kTile = THREADS * UNROLL;
    float peak = 0;
#pragma unroll 1
    for (int i = blockIdx.x * kTile + threadIdx.x; i < n; i += BLOCKS * kTile) {
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) {
            const Pack p = a[i + u * THREADS], q = b[i + u * THREADS];
#pragma unroll
            for (int v = 0; v < VECTOR; ++v)
                peak = fmaxf(peak, fabsf(p.at[v] - q.at[v]));
        }
    }
#pragma unroll
    for (int step = 16; step > 0; step /= 2)
        peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, step));
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = peak;
    __syncthreads();
    if (threadIdx.x == 0) {
#pragma unroll
        for (int w = 1; w < THREADS / 32; ++w)
            peak = fmaxf(peak, partial[w]);
        // As integers, positive floats keep their order, and the harness' NaN is below them all.
        atomicMax(reinterpret_cast<int *>(out), __float_as_int(peak));
    }
}

int main()
{
    const int n = 48 << 20;
    float *a, *b, *out;
    cudaMalloc(&a, n * sizeof(float));
    cudaMalloc(&b, n * sizeof(float));
    cudaMalloc(&out, sizeof(float));
    cudaMemset(a, 0, n * sizeof(float));
    cudaMemset(b, 0, n * sizeof(float));

    cudaMemset(out, 0, sizeof(float));
#ifdef TIMED
    randomise(a, n, 1);
    randomise(b, n, 2);
    for (Timer timer(out, 1); timer.next();)
#endif
        maxnorm<<<BLOCKS, THREADS>>>(reinterpret_cast<Pack *>(a), reinterpret_cast<Pack *>(b), out,
                                     n / VECTOR);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(a);
    cudaFree(b);
    cudaFree(out);
    return failed;
}
