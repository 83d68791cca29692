// Block matching on two images of 2048 x 1024 floats: for each pixel, the least sum of absolute
// differences over a 5 x 5 window, among 64 disparities. A thread takes ROWS pixels of a column,
// which share their rows' sums. The right image is staged in shared memory or read from global
// memory.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef BLOCK_X // Values: 16 64
#define BLOCK_X 64
#endif
#ifndef BLOCK_Y // Values: 2 8
#define BLOCK_Y 2
#endif
#ifndef ROWS // Values: 1 2 4 8
#define ROWS 4
#endif
#ifndef SHARED_RIGHT // Values: 0 1
#define SHARED_RIGHT 1
#endif
#ifndef UNROLL // Values: 1 4
#define UNROLL 4
#endif

constexpr int kWindow = 5, kDisparities = 64;
constexpr int kSpan = ROWS + kWindow - 1;
constexpr int kUnroll = UNROLL;

// A pixel is its window's top left corner. The images have margins on the right and below.
__global__ void stereo(const float *__restrict__ left, const float *__restrict__ right,
                       float *__restrict__ out, int width, int pitch)
{
    const int x0 = blockIdx.x * BLOCK_X, y0 = blockIdx.y * BLOCK_Y * ROWS;
    const int x = threadIdx.x, y = threadIdx.y * ROWS;
    left += y0 * pitch + x0;
    right += y0 * pitch + x0;
#if SHARED_RIGHT
    constexpr int kWide = BLOCK_X + kDisparities + kWindow - 1,
                  kHigh = BLOCK_Y * ROWS + kWindow - 1;
    __shared__ float tile[kHigh][kWide];
    for (int row = threadIdx.y; row < kHigh; row += BLOCK_Y) {
        for (int col = x; col < kWide; col += BLOCK_X)
            tile[row][col] = right[row * pitch + col];
    }
    __syncthreads();
#endif
    float patch[kSpan][kWindow], least[ROWS];
#pragma unroll
    for (int r = 0; r < kSpan; ++r) {
#pragma unroll
        for (int i = 0; i < kWindow; ++i)
            patch[r][i] = left[(y + r) * pitch + x + i];
    }
    for (float &cost : least)
        cost = 1e30f;

#pragma unroll kUnroll
    for (int d = 0; d < kDisparities; ++d) {
        float line[kSpan] = {};
#pragma unroll
        for (int r = 0; r < kSpan; ++r) {
#pragma unroll
            for (int i = 0; i < kWindow; ++i) {
#if SHARED_RIGHT
                line[r] += fabsf(patch[r][i] - tile[y + r][x + d + i]);
#else
                line[r] += fabsf(patch[r][i] - right[(y + r) * pitch + x + d + i]);
#endif
            }
        }
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            float cost = line[r];
#pragma unroll
            for (int i = 1; i < kWindow; ++i)
                cost += line[r + i];
            least[r] = fminf(least[r], cost);
        }
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r)
        out[(y0 + y + r) * width + x0 + x] = least[r];
}

int main()
{
    const int width = 2048, height = 1024;
    const int pitch = width + kDisparities + 32, inputs = pitch * (height + kWindow - 1);
    float *left, *right, *out;
    cudaMalloc(&left, inputs * sizeof(float));
    cudaMalloc(&right, inputs * sizeof(float));
    cudaMalloc(&out, width * height * sizeof(float));
    cudaMemset(left, 0, inputs * sizeof(float));
    cudaMemset(right, 0, inputs * sizeof(float));

    const dim3 grid(width / BLOCK_X, height / (BLOCK_Y * ROWS)), block(BLOCK_X, BLOCK_Y);
#ifdef TIMED
    randomise(left, inputs, 1);
    randomise(right, inputs, 2);
    for (Timer timer(out, width * height); timer.next();)
#endif
        stereo<<<grid, block>>>(left, right, out, width, pitch);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(left);
    cudaFree(right);
    cudaFree(out);
    return failed;
}
