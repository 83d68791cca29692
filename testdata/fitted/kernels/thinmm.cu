// C += A * B in fp32, where A and C have only 16 rows; all three matrices are row-major.
// Architectures: sm_90
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#define CUDA_OK(expr)                                                                              \
    do {                                                                                           \
        const cudaError_t status = (expr);                                                         \
        if (status != cudaSuccess) {                                                               \
            std::fprintf(stderr, "%s: %s\n", #expr, cudaGetErrorString(status));                   \
            std::exit(EXIT_FAILURE);                                                               \
        }                                                                                          \
    } while (0)

// Bytes of 0x3c are an ordinary positive number in every floating-point format.
template <typename T> T *device_array(size_t count)
{
    T *p = nullptr;
    CUDA_OK(cudaMalloc(&p, count * sizeof(T)));
    CUDA_OK(cudaMemset(p, 0x3c, count * sizeof(T)));
    return p;
}

__device__ __forceinline__ float4 load4(const float *p)
{
    return *reinterpret_cast<const float4 *>(p);
}

// From aligned memory into four registers.
__device__ __forceinline__ void copy4(float *r, const float *p)
{
    const float4 v = load4(p);
    r[0] = v.x, r[1] = v.y, r[2] = v.z, r[3] = v.w;
}

constexpr int M = 16, BK = 128;

// One output for each thread.
__global__ void thinmm_naive(const float *A, const float *B, float *C, int n, int k)
{
    const int row = blockIdx.y, col = blockIdx.x * 256 + threadIdx.x;
    float sum = 0;
    for (int i = 0; i < k; ++i)
        sum += A[row * k + i] * B[i * n + col];
    C[row * n + col] += sum;
}

// Each thread sums WIDTH whole columns over one of SPLITS parts of k, with A in shared memory.
template <int WIDTH, int SPLITS>
__global__ void __launch_bounds__(BK)
    thinmm_columns(const float *A, const float *B, float *C, int n, int k)
{
    __shared__ __align__(16) float as[M][BK];
    const int col = (blockIdx.x * BK + threadIdx.x) * WIDTH, part = k / SPLITS,
              begin = blockIdx.y * part;
    float acc[M][WIDTH] = {};
    for (int k0 = begin; k0 < begin + part; k0 += BK) {
#pragma unroll
        for (int i = 0; i < M; ++i)
            as[i][threadIdx.x] = A[i * k + k0 + threadIdx.x];
        __syncthreads();
#pragma unroll 2
        for (int kk = 0; kk < BK; kk += 4) {
            float a[4], b[4][WIDTH];
#pragma unroll
            for (int e = 0; e < 4; ++e) {
                if constexpr (WIDTH == 4)
                    copy4(b[e], B + (k0 + kk + e) * n + col);
                else
                    b[e][0] = B[(k0 + kk + e) * n + col];
            }
#pragma unroll
            for (int i = 0; i < M; ++i) {
                copy4(a, &as[i][kk]);
#pragma unroll
                for (int e = 0; e < 4; ++e)
#pragma unroll
                    for (int j = 0; j < WIDTH; ++j)
                        acc[i][j] += a[e] * b[e][j];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < M; ++i)
#pragma unroll
        for (int j = 0; j < WIDTH; ++j) {
            if constexpr (SPLITS > 1)
                atomicAdd(C + i * n + col + j, acc[i][j]);
            else
                C[i * n + col + j] += acc[i][j];
        }
}

int main()
{
    const int n = 4096, k = 7168;
    float *A = device_array<float>(M * k), *B = device_array<float>(k * n),
          *C = device_array<float>(M * n);
    thinmm_naive<<<dim3(n / 256, M), 256>>>(A, B, C, n, k);
    thinmm_columns<1, 1><<<n / BK, BK>>>(A, B, C, n, k);
    thinmm_columns<1, 7><<<dim3(n / BK, 7), BK>>>(A, B, C, n, k);
    thinmm_columns<1, 28><<<dim3(n / BK, 28), BK>>>(A, B, C, n, k);
    thinmm_columns<4, 56><<<dim3(n / (4 * BK), 56), BK>>>(A, B, C, n, k);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
