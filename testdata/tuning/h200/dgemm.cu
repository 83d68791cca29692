// A 2,048 x 2,048 x 1,024 matrix product in doubles, rounded to floats at the end. A block of 16 x
// 16 threads makes TILE_M x TILE_N results from slices of DEPTH, which cp.async brings into STAGES
// buffers.
#include <cuda_pipeline.h>
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef TILE_M // Values: 32 64 128
#define TILE_M 64
#endif
#ifndef TILE_N // Values: 32 128
#define TILE_N 128
#endif
#ifndef DEPTH // Values: 4 16
#define DEPTH 16
#endif
#ifndef STAGES // Values: 1 2 3
#define STAGES 2
#endif

constexpr int kRows = TILE_M / 16, kCols = TILE_N / 16, kStage = DEPTH * (TILE_M + TILE_N);

template <int Width> __device__ void fetch(double *to, const double *from, int pitch)
{
#pragma unroll
    for (int first = 0; first < DEPTH * Width; first += 512) {
        const int i = first + 2 * threadIdx.x;
        if (i < DEPTH * Width)
            __pipeline_memcpy_async(to + i, from + i / Width * pitch + i % Width, 16);
    }
}

// Both inputs are [k][n].
__global__ void __launch_bounds__(256)
    dgemm(const double *__restrict__ a, const double *__restrict__ b, float *__restrict__ out,
          int n, int k)
{
    extern __shared__ __align__(16) double stages[];
    const int x = threadIdx.x % 16, y = threadIdx.x / 16, slices = k / DEPTH;
    a += blockIdx.y * TILE_M;
    b += blockIdx.x * TILE_N;
    const auto request = [&](int slice) {
        if (slice < slices) {
            double *to = stages + slice % STAGES * kStage;
            fetch<TILE_M>(to, a + slice * DEPTH * n, n);
            fetch<TILE_N>(to + DEPTH * TILE_M, b + slice * DEPTH * n, n);
        }
        __pipeline_commit();
    };
    for (int slice = 0; slice < STAGES - 1; ++slice)
        request(slice);

    double sum[kRows][kCols] = {};
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice) {
        request(slice + STAGES - 1);
        __pipeline_wait_prior(STAGES - 1);
        __syncthreads();
        const double *left = stages + slice % STAGES * kStage, *right = left + DEPTH * TILE_M;
#pragma unroll
        for (int d = 0; d < DEPTH; ++d) {
#pragma unroll
            for (int r = 0; r < kRows; ++r) {
#pragma unroll
                for (int c = 0; c < kCols; ++c)
                    sum[r][c] += left[d * TILE_M + y * kRows + r] * right[d * TILE_N + c * 16 + x];
            }
        }
        __syncthreads();
    }
    out += (blockIdx.y * TILE_M + y * kRows) * n + blockIdx.x * TILE_N + x;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll
        for (int c = 0; c < kCols; ++c)
            out[r * n + c * 16] = sum[r][c];
    }
}

int main()
{
    const int n = 2048, k = 1024;
    double *a, *b;
    float *out;
    cudaMalloc(&a, k * n * sizeof(double));
    cudaMalloc(&b, k * n * sizeof(double));
    cudaMalloc(&out, n * n * sizeof(float));
    cudaMemset(a, 0, k * n * sizeof(double));
    cudaMemset(b, 0, k * n * sizeof(double));

    const dim3 grid(n / TILE_N, n / TILE_M);
    const int shared = STAGES * kStage * sizeof(double);
    cudaFuncSetAttribute(dgemm, cudaFuncAttributeMaxDynamicSharedMemorySize, shared);
#ifdef TIMED
    randomise(a, k * n, 1);
    randomise(b, k * n, 2);
    for (Timer timer(out, n * n); timer.next();)
#endif
        dgemm<<<grid, 256, shared>>>(a, b, out, n, k);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(a);
    cudaFree(b);
    cudaFree(out);
    return failed;
}
