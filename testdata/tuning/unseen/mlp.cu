// Eight fused layers of 64 neurons on 524,288 samples, in halves with wmma. A warp keeps the
// activations of ROWS samples in shared rows that PAD halves lengthen. Each layer's weights are
// staged in shared memory or read from global memory.
#include <cuda_fp16.h>
#include <mma.h>
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef WARPS // Values: 1 2 4 8
#define WARPS 4
#endif
#ifndef ROWS // Values: 16 32 64
#define ROWS 32
#endif
#ifndef PAD // Values: 0 8
#define PAD 8
#endif
#ifndef SHARED_WEIGHTS // Values: 0 1
#define SHARED_WEIGHTS 1
#endif

namespace wmma = nvcuda::wmma;

constexpr int kLayers = 8, kNeurons = 64;
constexpr int kPitch = kNeurons + PAD;

// Copies kRows dense rows to padded ones with kThreads threads.
template <int kRows, int kThreads>
__device__ inline void stage(__half *to, const __half *from, int thread)
{
#pragma unroll
    for (int first = 0; first < kRows * kNeurons; first += 8 * kThreads) {
        const int i = first + 8 * thread;
        *reinterpret_cast<uint4 *>(&to[i / kNeurons * kPitch + i % kNeurons]) =
            *reinterpret_cast<const uint4 *>(&from[i]);
    }
}

// The weights are [layer][output][input].
__global__ void mlp(const __half *__restrict__ in, const __half *__restrict__ weights,
                    float *__restrict__ out)
{
    __shared__ __align__(32) __half activations[WARPS][ROWS * kPitch];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int first = (blockIdx.x * WARPS + warp) * ROWS * kNeurons;
    __half *own = activations[warp];
    stage<ROWS, 32>(own, in + first, lane);
    __syncwarp();

#pragma unroll 1
    for (int layer = 0; layer < kLayers; ++layer, weights += kNeurons * kNeurons) {
#if SHARED_WEIGHTS
        constexpr int kStride = kPitch;
        __shared__ __align__(32) __half matrix[kNeurons * kStride];
        __syncthreads();
        stage<kNeurons, 32 * WARPS>(matrix, weights, threadIdx.x);
        __syncthreads();
#else
        constexpr int kStride = kNeurons;
        const __half *matrix = weights;
#endif
        wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a[ROWS / 16]
                                                                             [kNeurons / 16];
#pragma unroll
        for (int i = 0; i < ROWS / 16; ++i) {
#pragma unroll
            for (int k = 0; k < kNeurons / 16; ++k)
                wmma::load_matrix_sync(a[i][k], own + 16 * (i * kPitch + k), kPitch);
        }
        __syncwarp();
#pragma unroll
        for (int j = 0; j < kNeurons / 16; ++j) {
            wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> b[kNeurons / 16];
#pragma unroll
            for (int k = 0; k < kNeurons / 16; ++k)
                wmma::load_matrix_sync(b[k], matrix + 16 * (j * kStride + k), kStride);
#pragma unroll
            for (int i = 0; i < ROWS / 16; ++i) {
                wmma::fragment<wmma::accumulator, 16, 16, 16, __half> sum;
                wmma::fill_fragment(sum, __float2half(0));
#pragma unroll
                for (int k = 0; k < kNeurons / 16; ++k)
                    wmma::mma_sync(sum, a[i][k], b[k], sum);
#pragma unroll
                for (int e = 0; e < sum.num_elements; ++e) // ReLU, scaled to keep the values near 1
                    sum.x[e] = __hmax(sum.x[e], __float2half(0)) * __float2half(0.3125f);
                wmma::store_matrix_sync(own + 16 * (i * kPitch + j), sum, kPitch,
                                        wmma::mem_row_major);
            }
        }
        __syncwarp();
    }
#pragma unroll 8
    for (int row = 0; row < ROWS; ++row) {
        *reinterpret_cast<float2 *>(&out[first + row * kNeurons + 2 * lane]) =
            __half22float2(*reinterpret_cast<const __half2 *>(&own[row * kPitch + 2 * lane]));
    }
}

int main()
{
    const int samples = 524288;
    const int count = samples * kNeurons, parameters = kLayers * kNeurons * kNeurons;
    __half *in, *weights;
    float *out;
    cudaMalloc(&in, count * sizeof(__half));
    cudaMalloc(&weights, parameters * sizeof(__half));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(in, 0, count * sizeof(__half));
    cudaMemset(weights, 0, parameters * sizeof(__half));

    const int blocks = samples / (WARPS * ROWS);
#ifdef TIMED
    randomise(in, count, 1);
    randomise(weights, parameters, 2);
    for (Timer timer(out, count); timer.next();)
#endif
        mlp<<<blocks, 32 * WARPS>>>(in, weights, out);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(weights);
    cudaFree(out);
    return failed;
}
