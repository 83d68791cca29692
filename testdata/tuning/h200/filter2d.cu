// A 17 x 17 filter on 4,096 x 4,096 floats. A thread makes COLS adjacent pixels of ROWS rows. The
// pixels go through shared memory if SHARED is set, and the weights are in constant memory if
// CONSTANT is set.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef BLOCK_Y // Values: 4 16
#define BLOCK_Y 4
#endif
#ifndef COLS // Values: 1 2 4
#define COLS 2
#endif
#ifndef ROWS // Values: 1 4
#define ROWS 4
#endif
#ifndef SHARED // Values: 0 1
#define SHARED 1
#endif
#ifndef CONSTANT // Values: 0 1
#define CONSTANT 1
#endif

constexpr int kSide = 17, kMargin = kSide - 1, kTileX = 32 * COLS, kTileY = BLOCK_Y * ROWS;

#if CONSTANT
__constant__ float table[kSide * kSide];
#endif

// The input has kMargin more rows and columns than the output.
__global__ void __launch_bounds__(32 * BLOCK_Y)
    filter2d(const float *__restrict__ in, const float *__restrict__ weights,
             float *__restrict__ out, int n)
{
    const int x = threadIdx.x * COLS, y = threadIdx.y * ROWS, pitch = n + kMargin;
    in += blockIdx.y * kTileY * pitch + blockIdx.x * kTileX;
    out += (blockIdx.y * kTileY + y) * n + blockIdx.x * kTileX + x;
#if !CONSTANT
    const float *table = weights;
#endif
#if SHARED
    __shared__ __align__(16) float tile[kTileY + kMargin][kTileX + kMargin];
    for (int row = threadIdx.y; row < kTileY + kMargin; row += BLOCK_Y) {
        for (int col = threadIdx.x; col < kTileX + kMargin; col += 32)
            tile[row][col] = in[row * pitch + col];
    }
    __syncthreads();
#endif

    float sum[ROWS][COLS] = {};
#pragma unroll 1
    for (int dx = 0; dx < kSide; ++dx) {
#pragma unroll
        for (int c = 0; c < COLS; ++c) {
            float column[ROWS + kMargin];
#pragma unroll
            for (int r = 0; r < ROWS + kMargin; ++r) {
#if SHARED
                column[r] = tile[y + r][x + c + dx];
#else
                column[r] = in[(y + r) * pitch + x + c + dx];
#endif
            }
#pragma unroll
            for (int dy = 0; dy < kSide; ++dy) {
#pragma unroll
                for (int r = 0; r < ROWS; ++r)
                    sum[r][c] += table[dx * kSide + dy] * column[r + dy];
            }
        }
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
#pragma unroll
        for (int c = 0; c < COLS; ++c)
            out[r * n + c] = sum[r][c];
    }
}

int main()
{
    const int n = 4096, inputs = (n + kMargin) * (n + kMargin);
    float *in, *weights, *out;
    cudaMalloc(&in, inputs * sizeof(float));
    cudaMalloc(&weights, kSide * kSide * sizeof(float));
    cudaMalloc(&out, n * n * sizeof(float));
    cudaMemset(in, 0, inputs * sizeof(float));
    cudaMemset(weights, 0, kSide * kSide * sizeof(float));

    const dim3 grid(n / kTileX, n / kTileY), block(32, BLOCK_Y);
#ifdef TIMED
    randomise(in, inputs, 1);
    randomise(weights, kSide * kSide, 2);
#endif
#if CONSTANT
    cudaMemcpyToSymbol(table, weights, sizeof(table), 0, cudaMemcpyDeviceToDevice);
#endif
#ifdef TIMED
    for (Timer timer(out, n * n); timer.next();)
#endif
        filter2d<<<grid, block>>>(in, weights, out, n);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(weights);
    cudaFree(out);
    return failed;
}
