// C = A B' on tensor cores, 4096 x 4096 x 2048, from halves to floats. A block makes a square TILE
// of C and a warp a square WARP_TILE. STAGES slices, TILE_K deep, come by cp.async into shared rows
// that PAD halves lengthen.
#include <cuda_fp16.h>
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef TILE // Values: 64 128
#define TILE 128
#endif
#ifndef TILE_K // Values: 32 64
#define TILE_K 32
#endif
#ifndef WARP_TILE // Values: 32 64
#define WARP_TILE 64
#endif
#ifndef STAGES // Values: 1 2 4
#define STAGES 2
#endif
#ifndef PAD // Values: 0 8
#define PAD 8
#endif

constexpr int kAcross = TILE / WARP_TILE;
constexpr int kThreads = 32 * kAcross * kAcross;
constexpr int kPitch = TILE_K + PAD;
constexpr int kStage = 2 * TILE * kPitch; // halves: the rows of A, then those of B

__device__ inline void copy_async(__half *to, const __half *from)
{
    const unsigned address = __cvta_generic_to_shared(to);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
}

__device__ inline void load_matrices(unsigned (&to)[4], const __half *row)
{
    const unsigned address = __cvta_generic_to_shared(row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address)
                 : "memory");
}

__device__ inline void multiply(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__global__ void __launch_bounds__(kThreads)
    hgemm(const __half *__restrict__ a, const __half *__restrict__ b, float *__restrict__ c, int n,
          int depth)
{
    extern __shared__ __align__(16) __half stages[];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int row = warp / kAcross * WARP_TILE, col = warp % kAcross * WARP_TILE;
    const int slices = depth / TILE_K;
    a += blockIdx.y * TILE * depth;
    b += blockIdx.x * TILE * depth;
    c += (blockIdx.y * TILE + row + lane / 4) * n + blockIdx.x * TILE + col + lane % 4 * 2;

    const auto fetch = [&](int slice) {
        if (slice < slices) {
            __half *to = stages + slice % STAGES * kStage;
#pragma unroll
            for (int first = 0; first < TILE * TILE_K / 8; first += kThreads) {
                const int i = first + threadIdx.x;
                if (i < TILE * TILE_K / 8) {
                    const int r = i / (TILE_K / 8), k = i % (TILE_K / 8) * 8;
                    copy_async(to + r * kPitch + k, a + r * depth + slice * TILE_K + k);
                    copy_async(to + (TILE + r) * kPitch + k, b + r * depth + slice * TILE_K + k);
                }
            }
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
    };

    float sum[WARP_TILE / 16][WARP_TILE / 8][4] = {};
    for (int slice = 0; slice < STAGES - 1; ++slice)
        fetch(slice);
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice) {
        if (STAGES == 1) {
            __syncthreads();
            fetch(slice);
        }
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES > 1 ? STAGES - 2 : 0) : "memory");
        __syncthreads();
        if (STAGES > 1)
            fetch(slice + STAGES - 1);
        const __half *from = stages + slice % STAGES * kStage + lane % 16 * kPitch + lane / 16 * 8;
#pragma unroll
        for (int k = 0; k < TILE_K; k += 16) {
            unsigned down[WARP_TILE / 16][4], across[WARP_TILE / 16][4];
#pragma unroll
            for (int i = 0; i < WARP_TILE / 16; ++i) {
                load_matrices(down[i], from + (row + 16 * i) * kPitch + k);
                load_matrices(across[i], from + (TILE + col + 16 * i) * kPitch + k);
            }
#pragma unroll
            for (int i = 0; i < WARP_TILE / 16; ++i) {
#pragma unroll
                for (int j = 0; j < WARP_TILE / 8; ++j)
                    multiply(sum[i][j], down[i], across[j / 2][j % 2], across[j / 2][j % 2 + 2]);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < WARP_TILE / 8; ++i) {
#pragma unroll
        for (int j = 0; j < WARP_TILE / 8; ++j) {
            const float *pair = &sum[i / 2][j][i % 2 * 2];
            *reinterpret_cast<float2 *>(&c[8 * i * n + 8 * j]) = make_float2(pair[0], pair[1]);
        }
    }
}

int main()
{
    const int m = 4096, n = 4096, depth = 2048;
    __half *a, *b;
    float *out;
    cudaMalloc(&a, m * depth * sizeof(__half));
    cudaMalloc(&b, n * depth * sizeof(__half));
    cudaMalloc(&out, m * n * sizeof(float));
    cudaMemset(a, 0, m * depth * sizeof(__half));
    cudaMemset(b, 0, n * depth * sizeof(__half));

    const dim3 grid(n / TILE, m / TILE);
    const int shared = STAGES * kStage * sizeof(__half);
    cudaFuncSetAttribute(hgemm, cudaFuncAttributeMaxDynamicSharedMemorySize, shared);
#ifdef TIMED
    randomise(a, m * depth, 1);
    randomise(b, n * depth, 2);
    for (Timer timer(out, m * n); timer.next();)
#endif
        hgemm<<<grid, kThreads, shared>>>(a, b, out, n, depth);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(a);
    cudaFree(b);
    cudaFree(out);
    return failed;
}
