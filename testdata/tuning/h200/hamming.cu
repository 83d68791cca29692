// The Hamming distances between two sets of 4,096 fingerprints of 1,024 bits. A thread takes ROWS x
// COLS pairs, and reads VECTOR words at a time from global memory (SOURCE 0), shared memory (1) or
// padded shared memory (2).
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef BLOCK_Y // Values: 4 16
#define BLOCK_Y 4
#endif
#ifndef ROWS // Values: 1 4
#define ROWS 4
#endif
#ifndef COLS // Values: 1 4
#define COLS 4
#endif
#ifndef VECTOR // Values: 1 4
#define VECTOR 4
#endif
#ifndef SOURCE // Values: 0 1 2
#define SOURCE 2
#endif

constexpr int kWords = 32, kPacks = kWords / VECTOR, kPitch = kPacks + (SOURCE == 2);
constexpr int kTileX = 32 * COLS, kTileY = BLOCK_Y * ROWS, kThreads = 32 * BLOCK_Y;

struct alignas(4 * VECTOR) Pack {
    unsigned at[VECTOR];
};

__global__ void __launch_bounds__(kThreads)
    hamming(const Pack *__restrict__ a, const Pack *__restrict__ b, float *__restrict__ out, int n)
{
    const int x = threadIdx.x, y = threadIdx.y * ROWS;
    a += blockIdx.y * kTileY * kPacks;
    b += blockIdx.x * kTileX * kPacks;
#if SOURCE
    __shared__ Pack left[kTileY * kPitch], right[kTileX * kPitch];
    for (int i = threadIdx.y * 32 + x; i < kTileY * kPacks; i += kThreads)
        left[i / kPacks * kPitch + i % kPacks] = a[i];
    for (int i = threadIdx.y * 32 + x; i < kTileX * kPacks; i += kThreads)
        right[i / kPacks * kPitch + i % kPacks] = b[i];
    __syncthreads();
#else
    const Pack *left = a, *right = b;
#endif

    int count[ROWS][COLS] = {};
#pragma unroll 2
    for (int i = 0; i < kPacks; ++i) {
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            const Pack p = left[(y + r) * kPitch + i];
#pragma unroll
            for (int c = 0; c < COLS; ++c) {
                const Pack q = right[(c * 32 + x) * kPitch + i];
#pragma unroll
                for (int v = 0; v < VECTOR; ++v)
                    count[r][c] += __popc(p.at[v] ^ q.at[v]);
            }
        }
    }
    out += (blockIdx.y * kTileY + y) * n + blockIdx.x * kTileX + x;
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
#pragma unroll
        for (int c = 0; c < COLS; ++c)
            out[r * n + c * 32] = count[r][c];
    }
}

int main()
{
    const int n = 4096;
    float *a, *b, *out;
    cudaMalloc(&a, n * kWords * sizeof(float));
    cudaMalloc(&b, n * kWords * sizeof(float));
    cudaMalloc(&out, n * n * sizeof(float));
    cudaMemset(a, 0, n * kWords * sizeof(float));
    cudaMemset(b, 0, n * kWords * sizeof(float));

    const dim3 grid(n / kTileX, n / kTileY), block(32, BLOCK_Y);
#ifdef TIMED
    randomise(a, n * kWords, 1);
    randomise(b, n * kWords, 2);
    for (Timer timer(out, n * n); timer.next();)
#endif
        hamming<<<grid, block>>>(reinterpret_cast<Pack *>(a), reinterpret_cast<Pack *>(b), out, n);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(a);
    cudaFree(b);
    cudaFree(out);
    return failed;
}
