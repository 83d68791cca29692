// Attention with an online softmax, and the normalisation around it.
#include <cuda_fp16.h>

// One thread owns a query row and its output.
template <int D, int KEYS>
__global__ void attention_row_per_thread(int length, float scale, const float *__restrict__ q,
                                         const float *__restrict__ k, const float *__restrict__ v,
                                         float *__restrict__ out)
{
    __shared__ float keys[KEYS][D], values[KEYS][D];
    const size_t head = (size_t)blockIdx.y * length * D;
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    float query[D], sums[D], highest = -1e30f, total = 0;
#pragma unroll
    for (int d = 0; d < D; d++) {
        query[d] = q[head + row * D + d] * scale;
        sums[d] = 0;
    }
    for (int start = 0; start < length; start += KEYS) {
        for (int i = threadIdx.x; i < KEYS * D; i += blockDim.x) {
            keys[i / D][i % D] = k[head + start * D + i];
            values[i / D][i % D] = v[head + start * D + i];
        }
        __syncthreads();
        for (int j = 0; j < KEYS; j++) {
            float score = 0;
#pragma unroll
            for (int d = 0; d < D; d++)
                score += query[d] * keys[j][d];
            float raised = fmaxf(highest, score);
            float decay = __expf(highest - raised), weight = __expf(score - raised);
            total = total * decay + weight;
            highest = raised;
#pragma unroll
            for (int d = 0; d < D; d++)
                sums[d] = sums[d] * decay + weight * values[j][d];
        }
        __syncthreads();
    }
#pragma unroll
    for (int d = 0; d < D; d++)
        out[head + row * D + d] = sums[d] / total;
}

#define PER_THREAD(...) \
    template __global__ void attention_row_per_thread<__VA_ARGS__>( \
        int, float, const float *, const float *, const float *, float *);
PER_THREAD(16, 32)
PER_THREAD(32, 32)
PER_THREAD(64, 32)
PER_THREAD(128, 16)

__device__ float warp_sum(float x)
{
    for (int distance = 16; distance > 0; distance /= 2)
        x += __shfl_xor_sync(~0u, x, distance);
    return x;
}

// One warp decodes a group of heads that share their keys.
template <int HEADS, int PAIRS>
__global__ void __launch_bounds__(128)
    attention_decode(const int *lengths, const half2 *q, const half2 *__restrict__ k,
                     const half2 *__restrict__ v, half2 *out, size_t cache_stride)
{
    const int lane = threadIdx.x % 32, group = blockIdx.x * 4 + threadIdx.x / 32;
    float2 query[HEADS][PAIRS], sums[HEADS][PAIRS] = {};
    float highest[HEADS], total[HEADS] = {};
#pragma unroll
    for (int h = 0; h < HEADS; h++) {
        highest[h] = -1e30f;
#pragma unroll
        for (int p = 0; p < PAIRS; p++)
            query[h][p] = __half22float2(q[((group * HEADS + h) * PAIRS + p) * 32 + lane]);
    }
    for (int t = 0; t < lengths[group]; t++) {
        float2 key[PAIRS], value[PAIRS];
#pragma unroll
        for (int p = 0; p < PAIRS; p++) {
            key[p] = __half22float2(k[group * cache_stride + (t * PAIRS + p) * 32 + lane]);
            value[p] = __half22float2(v[group * cache_stride + (t * PAIRS + p) * 32 + lane]);
        }
#pragma unroll
        for (int h = 0; h < HEADS; h++) {
            float score = 0;
#pragma unroll
            for (int p = 0; p < PAIRS; p++)
                score += query[h][p].x * key[p].x + query[h][p].y * key[p].y;
            score = warp_sum(score);
            float raised = fmaxf(highest[h], score);
            float decay = expf(highest[h] - raised), weight = expf(score - raised);
            total[h] = total[h] * decay + weight;
            highest[h] = raised;
#pragma unroll
            for (int p = 0; p < PAIRS; p++) {
                sums[h][p].x = sums[h][p].x * decay + weight * value[p].x;
                sums[h][p].y = sums[h][p].y * decay + weight * value[p].y;
            }
        }
    }
#pragma unroll
    for (int h = 0; h < HEADS; h++)
#pragma unroll
        for (int p = 0; p < PAIRS; p++)
            out[((group * HEADS + h) * PAIRS + p) * 32 + lane] =
                __floats2half2_rn(sums[h][p].x / total[h], sums[h][p].y / total[h]);
}

#define DECODE(...) \
    template __global__ void attention_decode<__VA_ARGS__>(const int *, const half2 *, \
                                                           const half2 *, const half2 *, half2 *, size_t);
DECODE(4, 2)
DECODE(8, 2)
DECODE(8, 4)

// A warp keeps a whole row in registers.
template <int ITEMS> __global__ void softmax_in_registers(const float *in, float *out, int width)
{
    const size_t start = (size_t)(blockIdx.x * blockDim.y + threadIdx.y) * width;
    float items[ITEMS], highest = -1e30f, total = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        int column = i * 32 + threadIdx.x;
        items[i] = column < width ? in[start + column] : -1e30f;
        highest = fmaxf(highest, items[i]);
    }
    for (int distance = 16; distance > 0; distance /= 2)
        highest = fmaxf(highest, __shfl_xor_sync(~0u, highest, distance));
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        total += items[i] = expf(items[i] - highest);
    const float inverse = 1 / warp_sum(total);
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (i * 32 + threadIdx.x < width)
            out[start + i * 32 + threadIdx.x] = items[i] * inverse;
}

template __global__ void softmax_in_registers<32>(const float *, float *, int);
template __global__ void softmax_in_registers<64>(const float *, float *, int);
