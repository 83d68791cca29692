// The variance of each column of 8,192 rows of 12,288 floats. A thread takes WIDTH adjacent columns
// and every BLOCK_Y-th row, and the block adds up its rows in a tree in shared memory.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef BLOCK_X // Values: 4 16 64
#define BLOCK_X 16
#endif
#ifndef BLOCK_Y // Values: 4 16 64
#define BLOCK_Y 16
#endif
#ifndef WIDTH // Values: 1 2 4
#define WIDTH 2
#endif
#ifndef UNROLL // Values: 1 8
#define UNROLL 8
#endif

constexpr int kUnroll = UNROLL;
static_assert(BLOCK_X * BLOCK_Y <= 1024, "a block has at most 1,024 threads");

struct alignas(4 * WIDTH) Pack {
    float at[WIDTH];
};

__global__ void variance(const Pack *__restrict__ in, float *__restrict__ out, int rows, int packs)
{
    __shared__ float2 partial[WIDTH][BLOCK_Y][BLOCK_X];
    const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * BLOCK_X + x;
    float sum[WIDTH] = {}, squares[WIDTH] = {};
#pragma unroll kUnroll
    for (int step = 0; step < rows / BLOCK_Y; ++step) {
        const Pack pack = in[(step * BLOCK_Y + y) * packs + column];
#pragma unroll
        for (int i = 0; i < WIDTH; ++i) {
            sum[i] += pack.at[i];
            squares[i] += pack.at[i] * pack.at[i];
        }
    }
#pragma unroll
    for (int half = BLOCK_Y / 2; half > 0; half /= 2) {
        if (y >= half && y < 2 * half) {
            for (int i = 0; i < WIDTH; ++i)
                partial[i][y][x] = make_float2(sum[i], squares[i]);
        }
        __syncthreads();
        if (y < half) {
            for (int i = 0; i < WIDTH; ++i) {
                const float2 other = partial[i][y + half][x];
                sum[i] += other.x;
                squares[i] += other.y;
            }
        }
    }
    if (y == 0) {
        for (int i = 0; i < WIDTH; ++i)
            out[column * WIDTH + i] = (squares[i] - sum[i] * sum[i] / rows) / rows;
    }
}

int main()
{
    const int rows = 8192, columns = 12288;
    float *in, *out;
    cudaMalloc(&in, rows * columns * sizeof(float));
    cudaMalloc(&out, columns * sizeof(float));
    cudaMemset(in, 0, rows * columns * sizeof(float));

    const int packs = columns / WIDTH;
    const dim3 block(BLOCK_X, BLOCK_Y);
#ifdef TIMED
    randomise(in, rows * columns, 1);
    for (Timer timer(out, columns); timer.next();)
#endif
        variance<<<packs / BLOCK_X, block>>>(reinterpret_cast<Pack *>(in), out, rows, packs);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(out);
    return failed;
}
