// Attention on tensor cores for 32 heads of 2,048 tokens with 64 halves each. A warp takes ROWS
// queries. KEYS keys and values at a time come by cp.async into STAGES buffers, whose rows have PAD
// more halves. The running softmax always advances by 32 keys, so that all configurations round
// alike.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef WARPS // Values: 2 4 8
#define WARPS 4
#endif
#ifndef ROWS // Values: 16 32
#define ROWS 16
#endif
#ifndef KEYS // Values: 32 64
#define KEYS 64
#endif
#ifndef STAGES // Values: 1 2
#define STAGES 2
#endif
#ifndef PAD // Values: 0 8
#define PAD 8
#endif

constexpr int kDim = 64, kTiles = ROWS / 16;
constexpr float kScale = 0.125f * 1.442695f; // log2(e) / sqrt(kDim)

__device__ inline void mma(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1)
{
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

template <bool Transposed> __device__ uint4 matrices(const __half *row)
{
    const unsigned address = __cvta_generic_to_shared(row);
    uint4 r;
    if (Transposed)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(r.x), "=r"(r.y), "=r"(r.z), "=r"(r.w)
                     : "r"(address)
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(r.x), "=r"(r.y), "=r"(r.z), "=r"(r.w)
                     : "r"(address)
                     : "memory");
    return r;
}

__global__ void __launch_bounds__(32 * WARPS)
    attention(const __half *__restrict__ q, const __half *__restrict__ k,
              const __half *__restrict__ v, float *__restrict__ out, int n)
{
    __shared__ __align__(16) __half keys[STAGES][KEYS][kDim + PAD];
    __shared__ __align__(16) __half values[STAGES][KEYS][kDim + PAD];
    const int lane = threadIdx.x % 32, head = blockIdx.y * n * kDim, slices = n / KEYS;
    const int row = (blockIdx.x * WARPS + threadIdx.x / 32) * ROWS + lane / 4;
    const int mine = head + row * kDim + lane % 4 * 2;
    const auto request = [&](int slice) {
        if (slice < slices) {
#pragma unroll
            for (int first = 0; first < KEYS; first += 4 * WARPS) {
                const int key = first + threadIdx.x / 8, d = threadIdx.x % 8 * 8;
                const int from = head + (slice * KEYS + key) * kDim + d;
                __pipeline_memcpy_async(&keys[slice % STAGES][key][d], k + from, 16);
                __pipeline_memcpy_async(&values[slice % STAGES][key][d], v + from, 16);
            }
        }
        __pipeline_commit();
    };
    for (int slice = 0; slice < STAGES - 1; ++slice)
        request(slice);

    unsigned query[kTiles][4][4];
    float sum[kTiles][8][4] = {}, total[kTiles][2] = {}, peak[kTiles][2];
#pragma unroll
    for (int m = 0; m < kTiles; ++m) {
        peak[m][0] = peak[m][1] = -1e30f;
#pragma unroll
        for (int i = 0; i < 16; ++i)
            query[m][i / 4][i % 4] = *reinterpret_cast<const unsigned *>(
                q + mine + (m * 16 + i % 2 * 8) * kDim + i / 2 * 8);
    }
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice) {
        request(slice + STAGES - 1);
        __pipeline_wait_prior(STAGES - 1);
        __syncthreads();
        const int stage = slice % STAGES;
#pragma unroll
        for (int first = 0; first < KEYS; first += 32) {
            float score[kTiles][4][4] = {};
#pragma unroll
            for (int i = 0; i < 8; ++i) {
                const int j = i % 4, d = i / 4 * 2;
                const uint4 b =
                    matrices<false>(&keys[stage][first + j * 8 + lane % 8][d * 16 + lane / 8 * 8]);
#pragma unroll
                for (int m = 0; m < kTiles; ++m) {
                    mma(score[m][j], query[m][d], b.x, b.y);
                    mma(score[m][j], query[m][d + 1], b.z, b.w);
                }
            }
            unsigned weight[kTiles][2][4];
#pragma unroll
            for (int i = 0; i < 2 * kTiles; ++i) {
                const int m = i / 2, h = i % 2;
                float top = peak[m][h];
#pragma unroll
                for (int j = 0; j < 8; ++j)
                    top = fmaxf(top, score[m][j / 2][2 * h + j % 2]);
                top = fmaxf(top, __shfl_xor_sync(~0u, top, 1));
                top = fmaxf(top, __shfl_xor_sync(~0u, top, 2));
                const float fade = exp2f((peak[m][h] - top) * kScale), shift = -top * kScale;
                peak[m][h] = top;
                total[m][h] *= fade;
#pragma unroll
                for (int j = 0; j < 16; ++j)
                    sum[m][j / 2][2 * h + j % 2] *= fade;
#pragma unroll
                for (int j = 0; j < 4; ++j) {
                    const float low = exp2f(fmaf(score[m][j][2 * h], kScale, shift));
                    const float high = exp2f(fmaf(score[m][j][2 * h + 1], kScale, shift));
                    const __half2 both = __floats2half2_rn(low, high);
                    total[m][h] += low + high;
                    memcpy(&weight[m][j / 2][j % 2 * 2 + h], &both, 4);
                }
            }
#pragma unroll
            for (int i = 0; i < 8; ++i) {
                const int j = i / 4, d = i % 4 * 2;
                const uint4 b = matrices<true>(
                    &values[stage][first + j * 16 + lane % 16][d * 8 + lane / 16 * 8]);
#pragma unroll
                for (int m = 0; m < kTiles; ++m) {
                    mma(sum[m][d], weight[m][j], b.x, b.y);
                    mma(sum[m][d + 1], weight[m][j], b.z, b.w);
                }
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 2 * kTiles; ++i) {
        const int m = i / 2, h = i % 2;
        const float pair = total[m][h] + __shfl_xor_sync(~0u, total[m][h], 1);
        const float scale = 1 / (pair + __shfl_xor_sync(~0u, pair, 2));
#pragma unroll
        for (int d = 0; d < 8; ++d)
            *reinterpret_cast<float2 *>(out + mine + i * 8 * kDim + d * 8) =
                make_float2(sum[m][d][2 * h] * scale, sum[m][d][2 * h + 1] * scale);
    }
}

int main()
{
    const int heads = 32, n = 2048, count = heads * n * kDim;
    __half *q, *k, *v;
    float *out;
    cudaMalloc(&q, count * sizeof(__half));
    cudaMalloc(&k, count * sizeof(__half));
    cudaMalloc(&v, count * sizeof(__half));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(q, 0, count * sizeof(__half));
    cudaMemset(k, 0, count * sizeof(__half));
    cudaMemset(v, 0, count * sizeof(__half));

    const dim3 grid(n / (WARPS * ROWS), heads);
#ifdef TIMED
    randomise(q, count, 1);
    randomise(k, count, 2);
    randomise(v, count, 3);
    for (Timer timer(out, count); timer.next();)
#endif
        attention<<<grid, 32 * WARPS>>>(q, k, v, out, n);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(q);
    cudaFree(k);
    cudaFree(v);
    cudaFree(out);
    return failed;
}
