// Register-tiled matrix products, C = alpha * A * B, on sizes that are multiples of the tiles.

template <class T, int BM, int BN, int BK, int TM, int TN>
__global__ void gemm_tiled(int n, int depth, T alpha, const T *a, const T *b, T *c)
{
    constexpr int threads = BM * BN / (TM * TN);
    __shared__ T a_tile[BM][BK], b_tile[BK][BN];
    const int column = threadIdx.x % (BN / TN) * TN, row = threadIdx.x / (BN / TN) * TM;
    a += blockIdx.y * BM * depth;
    b += blockIdx.x * BN;
    T sums[TM][TN] = {};
    for (int start = 0; start < depth; start += BK) {
        for (int i = 0; i < BM * BK; i += threads) {
            int at = i + threadIdx.x;
            a_tile[at / BK][at % BK] = a[at / BK * depth + start + at % BK];
        }
        for (int i = 0; i < BK * BN; i += threads) {
            int at = i + threadIdx.x;
            b_tile[at / BN][at % BN] = b[(start + at / BN) * n + at % BN];
        }
        __syncthreads();
        for (int k = 0; k < BK; k++) {
            T left[TM], right[TN];
            for (int i = 0; i < TM; i++)
                left[i] = a_tile[row + i][k];
            for (int j = 0; j < TN; j++)
                right[j] = b_tile[k][column + j];
            for (int i = 0; i < TM; i++)
                for (int j = 0; j < TN; j++)
                    sums[i][j] += left[i] * right[j];
        }
        __syncthreads();
    }
    c += (blockIdx.y * BM + row) * n + blockIdx.x * BN + column;
    for (int i = 0; i < TM; i++)
        for (int j = 0; j < TN; j++)
            c[i * n + j] = alpha * sums[i][j];
}

#define TILED(T, ...) \
    template __global__ void gemm_tiled<T, __VA_ARGS__>(int, int, T, const T *, const T *, T *);
TILED(float, 64, 64, 8, 8, 1)
TILED(float, 64, 64, 16, 4, 4)
TILED(float, 128, 64, 8, 8, 4)
TILED(float, 128, 128, 8, 8, 8)
TILED(float, 128, 128, 8, 16, 8)
TILED(double, 64, 64, 8, 4, 4)
TILED(double, 128, 64, 8, 8, 4)

// The next tiles are fetched into registers while the current ones are multiplied.
template <int BK, int MIN_BLOCKS>
__global__ void __launch_bounds__(256, MIN_BLOCKS)
    gemm_double_buffered(int n, int depth, const float *__restrict__ a, const float *__restrict__ b,
                         float *__restrict__ c)
{
    constexpr int fetches = BK / 8;
    __shared__ __align__(16) float a_tile[2][BK][132], b_tile[2][BK][128];
    const int x = threadIdx.x % 16 * 4, y = threadIdx.x / 16 * 4;
    const int a_row = threadIdx.x / 2, a_column = threadIdx.x % 2 * 4;
    const int b_row = threadIdx.x / 32, b_column = threadIdx.x % 32 * 4;
    a += (blockIdx.y * 128 + a_row) * depth + a_column;
    b += b_row * n + blockIdx.x * 128 + b_column;
    float sums[8][8] = {};
    float4 next_a[fetches], next_b[fetches];

    auto fetch = [&](int start) {
#pragma unroll
        for (int f = 0; f < fetches; f++) {
            next_a[f] = *(const float4 *)(a + start + f * 8);
            next_b[f] = *(const float4 *)(b + (start + f * 8) * n);
        }
    };
    auto publish = [&](int buffer) {
#pragma unroll
        for (int f = 0; f < fetches; f++) {
            a_tile[buffer][f * 8 + a_column][a_row] = next_a[f].x;
            a_tile[buffer][f * 8 + a_column + 1][a_row] = next_a[f].y;
            a_tile[buffer][f * 8 + a_column + 2][a_row] = next_a[f].z;
            a_tile[buffer][f * 8 + a_column + 3][a_row] = next_a[f].w;
            *(float4 *)&b_tile[buffer][f * 8 + b_row][b_column] = next_b[f];
        }
        __syncthreads();
    };
    fetch(0);
    publish(0);
    for (int start = BK, buffer = 0; start <= depth; start += BK, buffer ^= 1) {
        if (start < depth)
            fetch(start);
#pragma unroll
        for (int k = 0; k < BK; k++) {
            float left[8], right[8];
#pragma unroll
            for (int i = 0; i < 8; i++) {
                left[i] = a_tile[buffer][k][y + i / 4 * 64 + i % 4];
                right[i] = b_tile[buffer][k][x + i / 4 * 64 + i % 4];
            }
#pragma unroll
            for (int i = 0; i < 64; i++)
                sums[i / 8][i % 8] += left[i / 8] * right[i % 8];
        }
        if (start < depth)
            publish(buffer ^ 1);
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
        float *row = c + (blockIdx.y * 128 + y + i / 4 * 64 + i % 4) * n + blockIdx.x * 128 + x;
        *(float4 *)row = make_float4(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
        *(float4 *)(row + 64) = make_float4(sums[i][4], sums[i][5], sums[i][6], sums[i][7]);
    }
}

#define BUFFERED(...) \
    template __global__ void gemm_double_buffered<__VA_ARGS__>(int, int, const float *, \
                                                               const float *, float *);
BUFFERED(8, 1)
BUFFERED(8, 2)
BUFFERED(8, 3)
BUFFERED(16, 1)
BUFFERED(16, 2)
