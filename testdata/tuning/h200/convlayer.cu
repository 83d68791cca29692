// A 3 x 3 convolution layer with ReLU, from 64 channels to 64, on 8 images of 128 x 128 floats. A
// thread makes ROWS pixels of a column for FILTERS filters. The weights of DEPTH channels at a time
// go through shared memory, and the pixels too if SHARED_INPUT is set.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef BLOCK_Y // Values: 2 8
#define BLOCK_Y 8
#endif
#ifndef ROWS // Values: 1 4
#define ROWS 4
#endif
#ifndef FILTERS // Values: 1 4 16
#define FILTERS 4
#endif
#ifndef DEPTH // Values: 1 8
#define DEPTH 8
#endif
#ifndef SHARED_INPUT // Values: 0 1
#define SHARED_INPUT 1
#endif

constexpr int kChannels = 64, kFilters = 64, kGroups = kFilters / FILTERS;
constexpr int kThreads = 32 * BLOCK_Y, kTileY = BLOCK_Y * ROWS;

// The input planes have a margin of one pixel. The weights are [channel][tap][filter].
__global__ void convlayer(const float *__restrict__ in, const float *__restrict__ weights,
                          float *__restrict__ out, int n)
{
    __shared__ __align__(16) float taps[DEPTH * 9][FILTERS];
    const int thread = threadIdx.y * 32 + threadIdx.x, x = threadIdx.x, y = threadIdx.y * ROWS;
    const int image = blockIdx.z / kGroups, filter = blockIdx.z % kGroups * FILTERS;
    const int pitch = n + 2, plane = pitch * pitch;
    in += image * kChannels * plane + blockIdx.y * kTileY * pitch + blockIdx.x * 32;
    out += ((image * kFilters + filter) * n + blockIdx.y * kTileY + y) * n + blockIdx.x * 32 + x;

    float sum[FILTERS][ROWS] = {};
#pragma unroll 1
    for (int first = 0; first < kChannels; first += DEPTH) {
        __syncthreads();
        for (int i = thread; i < DEPTH * 9 * FILTERS; i += kThreads) {
            const int tap = i / FILTERS, f = i % FILTERS;
            taps[tap][f] = weights[(first * 9 + tap) * kFilters + filter + f];
        }
#if SHARED_INPUT
        __shared__ float tile[DEPTH][kTileY + 2][34];
        for (int i = thread; i < (kTileY + 2) * 34; i += kThreads) {
#pragma unroll
            for (int c = 0; c < DEPTH; ++c)
                tile[c][i / 34][i % 34] = in[(first + c) * plane + i / 34 * pitch + i % 34];
        }
#endif
        __syncthreads();
#pragma unroll 1
        for (int c = 0; c < DEPTH; ++c) {
#pragma unroll
            for (int dx = 0; dx < 3; ++dx) {
                float column[ROWS + 2];
#pragma unroll
                for (int r = 0; r < ROWS + 2; ++r) {
#if SHARED_INPUT
                    column[r] = tile[c][y + r][x + dx];
#else
                    column[r] = in[(first + c) * plane + (y + r) * pitch + x + dx];
#endif
                }
#pragma unroll
                for (int dy = 0; dy < 3; ++dy) {
#pragma unroll
                    for (int f = 0; f < FILTERS; ++f) {
#pragma unroll
                        for (int r = 0; r < ROWS; ++r)
                            sum[f][r] += taps[c * 9 + dy * 3 + dx][f] * column[r + dy];
                    }
                }
            }
        }
    }
#pragma unroll
    for (int f = 0; f < FILTERS; ++f) {
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            out[(f * n + r) * n] = fmaxf(sum[f][r], 0.0f);
    }
}

int main()
{
    const int images = 8, n = 128;
    const int inputs = images * kChannels * (n + 2) * (n + 2), outputs = images * kFilters * n * n;
    float *in, *weights, *out;
    cudaMalloc(&in, inputs * sizeof(float));
    cudaMalloc(&weights, kChannels * 9 * kFilters * sizeof(float));
    cudaMalloc(&out, outputs * sizeof(float));
    cudaMemset(in, 0, inputs * sizeof(float));
    cudaMemset(weights, 0, kChannels * 9 * kFilters * sizeof(float));

    const dim3 grid(n / 32, n / kTileY, images * kGroups), block(32, BLOCK_Y);
#ifdef TIMED
    randomise(in, inputs, 1);
    randomise(weights, kChannels * 9 * kFilters, 2);
    for (Timer timer(out, outputs); timer.next();)
#endif
        convlayer<<<grid, block>>>(in, weights, out, n);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(weights);
    cudaFree(out);
    return failed;
}
