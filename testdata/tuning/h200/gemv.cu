// y = W x for 20,480 x 8,192 halves, summed in floats. LANES threads share ROWS rows, which they
// read in loads of WIDTH halves, and add up their parts by shuffles.
#include <cuda_fp16.h>
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 64 512
#define THREADS 64
#endif
#ifndef LANES // Values: 2 8 32
#define LANES 32
#endif
#ifndef ROWS // Values: 1 4
#define ROWS 1
#endif
#ifndef WIDTH // Values: 2 8
#define WIDTH 8
#endif
#ifndef UNROLL // Values: 1 4
#define UNROLL 4
#endif

constexpr int kUnroll = UNROLL;
constexpr int kBlockRows = THREADS / LANES * ROWS;

struct alignas(2 * WIDTH) Pack {
    unsigned at[WIDTH / 2]; // pairs of halves
};

__device__ inline float2 widen(unsigned pair)
{
    return make_float2(__half2float(__ushort_as_half(pair)),
                       __half2float(__ushort_as_half(pair >> 16)));
}

__global__ void gemv(const Pack *__restrict__ weights, const Pack *__restrict__ x,
                     float *__restrict__ y, int packs)
{
    const int lane = threadIdx.x % LANES;
    const int row = blockIdx.x * kBlockRows + threadIdx.x / LANES * ROWS;
    float sum[ROWS] = {};
#pragma unroll kUnroll
    for (int step = 0; step < packs / LANES; ++step) {
        const int p = step * LANES + lane;
        const Pack given = x[p];
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            const Pack weight = weights[(row + r) * packs + p];
#pragma unroll
            for (int i = 0; i < WIDTH / 2; ++i) {
                const float2 u = widen(weight.at[i]), v = widen(given.at[i]);
                sum[r] += u.x * v.x;
                sum[r] += u.y * v.y;
            }
        }
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        for (int distance = LANES / 2; distance > 0; distance /= 2)
            sum[r] += __shfl_xor_sync(~0u, sum[r], distance);
        if (lane == 0)
            y[row + r] = sum[r];
    }
}

int main()
{
    const int rows = 20480, columns = 8192;
    __half *weights, *x;
    float *out;
    cudaMalloc(&weights, rows * columns * sizeof(__half));
    cudaMalloc(&x, columns * sizeof(__half));
    cudaMalloc(&out, rows * sizeof(float));
    cudaMemset(weights, 0, rows * columns * sizeof(__half));
    cudaMemset(x, 0, columns * sizeof(__half));

    Pack *matrix = reinterpret_cast<Pack *>(weights), *vector = reinterpret_cast<Pack *>(x);
#ifdef TIMED
    randomise(weights, rows * columns, 1);
    randomise(x, columns, 2);
    for (Timer timer(out, rows); timer.next();)
#endif
        gemv<<<rows / kBlockRows, THREADS>>>(matrix, vector, out, columns / WIDTH);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(weights);
    cudaFree(x);
    cudaFree(out);
    return failed;
}
