// Tensor-core products: through wmma, and through mma, ldmatrix and cp.async in inline PTX.
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

template <int ROWS, int COLUMNS>
__global__ void wmma_warp_tile(int n, int depth, const half *a, const half *b, float *c)
{
    const int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16 * ROWS;
    const int column = blockIdx.x * 16 * COLUMNS;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[ROWS][COLUMNS];
#pragma unroll
    for (int i = 0; i < ROWS * COLUMNS; i++)
        wmma::fill_fragment(sums[i / COLUMNS][i % COLUMNS], 0.0f);
    for (int k = 0; k < depth; k += 16) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left[ROWS];
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            wmma::load_matrix_sync(left[i], a + (row + i * 16) * depth + k, depth);
#pragma unroll
        for (int j = 0; j < COLUMNS; j++) {
            wmma::load_matrix_sync(right, b + (column + j * 16) * depth + k, depth);
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                wmma::mma_sync(sums[i][j], left[i], right, sums[i][j]);
        }
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++)
#pragma unroll
        for (int j = 0; j < COLUMNS; j++)
            wmma::store_matrix_sync(c + (row + i * 16) * n + column + j * 16, sums[i][j], n,
                                    wmma::mem_row_major);
}

template __global__ void wmma_warp_tile<2, 2>(int, int, const half *, const half *, float *);
template __global__ void wmma_warp_tile<2, 4>(int, int, const half *, const half *, float *);
template __global__ void wmma_warp_tile<4, 4>(int, int, const half *, const half *, float *);

__device__ void copy_16_bytes(half *to, const half *from)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(to)),
                 "l"(from));
#else
    *(uint4 *)to = *(const uint4 *)from;
#endif
}

template <int PENDING> __device__ void commit_and_wait()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;");
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING));
#endif
    __syncthreads();
}

__device__ void load_matrices(unsigned (&to)[4], const half *row)
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"((unsigned)__cvta_generic_to_shared(row)));
}

__device__ void multiply(float (&sum)[4], const unsigned (&a)[4], unsigned b0, unsigned b1)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#else
    for (int part = 0; part < 2; part++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
            "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
            : "r"(a[2 * part]), "r"(a[2 * part + 1]), "r"(part ? b1 : b0));
#endif
}

// Four warps in a square, each with a tile of 16 * ROWS by 16 * COLUMNS.
template <int ROWS, int COLUMNS, int MIN_BLOCKS>
__global__ void __launch_bounds__(128, MIN_BLOCKS)
    mma_pipelined(int n, int depth, const half *a, const half *b, float *c)
{
    __shared__ __align__(16) half a_tile[2][32 * ROWS][40], b_tile[2][32 * COLUMNS][40];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int row = warp / 2 * 16 * ROWS, column = warp % 2 * 16 * COLUMNS;
    const int copy_row = threadIdx.x / 4, copy_column = threadIdx.x % 4 * 8;
    a += (size_t)(blockIdx.y * 32 * ROWS + copy_row) * depth + copy_column;
    b += (size_t)(blockIdx.x * 32 * COLUMNS + copy_row) * depth + copy_column;
    auto fetch = [&](int stage, int start) {
        for (int i = 0; i < ROWS; i++)
            copy_16_bytes(&a_tile[stage][i * 32 + copy_row][copy_column], a + i * 32 * depth + start);
        for (int j = 0; j < COLUMNS; j++)
            copy_16_bytes(&b_tile[stage][j * 32 + copy_row][copy_column], b + j * 32 * depth + start);
    };
    float sums[ROWS][2 * COLUMNS][4] = {};
    fetch(0, 0);
    for (int start = 32, stage = 0; start <= depth; start += 32, stage ^= 1) {
        commit_and_wait<0>();
        if (start < depth)
            fetch(stage ^ 1, start);
#pragma unroll
        for (int k = 0; k < 32; k += 16) {
            unsigned left[ROWS][4], right[COLUMNS][4];
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                load_matrices(left[i], &a_tile[stage][row + i * 16 + lane % 16][k + lane / 16 * 8]);
#pragma unroll
            for (int j = 0; j < COLUMNS; j++)
                load_matrices(right[j], &b_tile[stage][column + j * 16 + lane % 16][k + lane / 16 * 8]);
#pragma unroll
            for (int i = 0; i < ROWS; i++)
#pragma unroll
                for (int j = 0; j < 2 * COLUMNS; j++)
                    multiply(sums[i][j], left[i], right[j / 2][j % 2], right[j / 2][j % 2 + 2]);
        }
    }
    c += (blockIdx.y * 32 * ROWS + row + lane / 4) * n + blockIdx.x * 32 * COLUMNS + column;
#pragma unroll
    for (int i = 0; i < 2 * ROWS; i++)
#pragma unroll
        for (int j = 0; j < 2 * COLUMNS; j++)
            *(float2 *)(c + i * 8 * n + j * 8 + lane % 4 * 2) =
                make_float2(sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]);
}

#define PIPELINED(...) \
    template __global__ void mma_pipelined<__VA_ARGS__>(int, int, const half *, const half *, float *);
PIPELINED(2, 2, 1)
PIPELINED(2, 4, 2)
PIPELINED(4, 4, 2)
PIPELINED(4, 4, 4)
