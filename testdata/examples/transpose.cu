// Three ways to transpose a matrix, each curing the fault of the one before.
#include <cuda_runtime.h>

constexpr int TILE = 32;

__global__ void transpose_direct(const float *in, float *out, int n)
{
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    for (int row = 0; row < TILE; row += 8)
        out[x * n + y + row] = in[(y + row) * n + x];
}

__global__ void transpose_staged(const float *in, float *out, int n)
{
    __shared__ float tile[TILE][TILE];
    int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
    for (int row = 0; row < TILE; row += 8)
        tile[threadIdx.y + row][threadIdx.x] = in[(y + threadIdx.y + row) * n + x + threadIdx.x];
    __syncthreads();
    for (int row = 0; row < TILE; row += 8)
        out[(x + threadIdx.y + row) * n + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y + row];
}

__global__ void transpose_padded(const float *in, float *out, int n)
{
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
    for (int row = 0; row < TILE; row += 8)
        tile[threadIdx.y + row][threadIdx.x] = in[(y + threadIdx.y + row) * n + x + threadIdx.x];
    __syncthreads();
    for (int row = 0; row < TILE; row += 8)
        out[(x + threadIdx.y + row) * n + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y + row];
}

void transpose_three_ways(const float *in, float *out)
{
    const int n = 8192;
    dim3 block(TILE, 8), grid(n / TILE, n / TILE);
    transpose_direct<<<grid, block>>>(in, out, n);
    transpose_staged<<<grid, block>>>(in, out, n);
    transpose_padded<<<grid, block>>>(in, out, n);
}
