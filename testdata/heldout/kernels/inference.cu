// Pieces of a language model's forward pass.
#include <cuda_fp16.h>

#include "common.cuh"

__device__ float warp_total(float v) {
    for (int mask = 16; mask; mask /= 2) v += __shfl_xor_sync(0xffffffffu, v, mask);
    return v;
}

__global__ void gemv_four_bit(const unsigned* weights, const float* scales, const float4* x, float* y, int words) {
    int row = blockIdx.x * 8 + threadIdx.x / 32;
    float sum = 0;
    for (int w = threadIdx.x % 32; w < words; w += 32) {
        unsigned packed = weights[row * words + w];
        float4 lo = x[2 * w], hi = x[2 * w + 1];
        const float v[8] = {lo.x, lo.y, lo.z, lo.w, hi.x, hi.y, hi.z, hi.w};
        float part = 0;
        for (int k = 0; k < 8; ++k) part += ((int)(packed >> 4 * k & 15) - 8) * v[k];
        sum += part * scales[(row * words + w) / 16];
    }
    sum = warp_total(sum);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void swiglu_half2(const __half2* both, __half2* out, int pairs) {
    int c = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y;
    float2 gate = __half22float2(both[2 * row * pairs + c]), up = __half22float2(both[(2 * row + 1) * pairs + c]);
    out[row * pairs + c] = __floats2half2_rn(up.x * gate.x / (1 + __expf(-gate.x)), up.y * gate.y / (1 + __expf(-gate.y)));
}

// One warp per head walks the cache with a running softmax.
__global__ void decode_attention(const float4* q, const float4* keys, const float4* values, float4* out, int length) {
    const int at = blockIdx.x * 32 + threadIdx.x;
    float4 mine = q[at], sum = make_float4(0, 0, 0, 0);
    float top = -1e30f, weight = 0;
    for (int t = 0; t < length; ++t) {
        float4 k = keys[(blockIdx.x * length + t) * 32 + threadIdx.x], v = values[(blockIdx.x * length + t) * 32 + threadIdx.x];
        float score = 0.088f * warp_total(mine.x * k.x + mine.y * k.y + mine.z * k.z + mine.w * k.w);
        float higher = fmaxf(top, score), keep = __expf(top - higher), add = __expf(score - higher);
        sum = make_float4(sum.x * keep + v.x * add, sum.y * keep + v.y * add, sum.z * keep + v.z * add, sum.w * keep + v.w * add);
        weight = weight * keep + add;
        top = higher;
    }
    out[at] = make_float4(sum.x / weight, sum.y / weight, sum.z / weight, sum.w / weight);
}

__global__ void row_maximum(const float* logits, float* top, int cols) {
    __shared__ float best[1024];
    float mine = -1e30f;
    for (int c = threadIdx.x; c < cols; c += blockDim.x) mine = fmaxf(mine, logits[blockIdx.x * cols + c]);
    best[threadIdx.x] = mine;
    for (int gap = blockDim.x / 2; gap; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap) best[threadIdx.x] = fmaxf(best[threadIdx.x], best[threadIdx.x + gap]);
    }
    if (threadIdx.x == 0) top[blockIdx.x] = best[0];
}

__global__ void unfold_patches(const float* image, float* columns, int side, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int x = i % side, y = i / side % side, c = i / side / side;
    for (int k = 0; k < 9; ++k) {
        int sx = x + k % 3 - 1, sy = y + k / 3 - 1;
        bool inside = sx >= 0 && sy >= 0 && sx < side && sy < side;
        columns[((c * 9 + k) * side + y) * side + x] = inside ? image[(c * side + sy) * side + sx] : 0;
    }
}

__global__ void linear_strips(const float* a, const float* b, float* c, int n, int depth) {
    __shared__ float left[64][8], right[8][64];
    const int t = threadIdx.x, col = t % 64, strip = t / 64 * 8;
    float sum[8] = {};
    for (int k0 = 0; k0 < depth; k0 += 8) {
        left[t / 8][t % 8] = a[(blockIdx.y * 64 + t / 8) * depth + k0 + t % 8];
        right[t / 64][col] = b[(k0 + t / 64) * n + blockIdx.x * 64 + col];
        __syncthreads();
        for (int k = 0; k < 8; ++k)
            for (int r = 0; r < 8; ++r) sum[r] += left[strip + r][k] * right[k][col];
        __syncthreads();
    }
    for (int r = 0; r < 8; ++r) c[(blockIdx.y * 64 + strip + r) * n + blockIdx.x * 64 + col] = sum[r];
}

__global__ void squared_norm(const float* x, float* total, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = warp_total(i < n ? x[i] * x[i] : 0);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

int main() {
    const int n = 1 << 25;
    float *a = reals<float>(n), *b = reals<float>(n), *c = reals<float>(n);
    __half* h = reals<__half>(2 * 2048 * 11008);
    gemv_four_bit<<<28672 / 8, 256>>>((const unsigned*)a, b, (const float4*)b, c, 1024);
    swiglu_half2<<<dim3(5504 / 128, 2048), 128>>>((const __half2*)h, (__half2*)c, 5504);
    decode_attention<<<512, 32>>>((const float4*)c, (const float4*)a, (const float4*)b, (float4*)c + n / 8, 512);
    row_maximum<<<200, 1024>>>(a, c, 128256);
    unfold_patches<<<(256 * 112 * 112 + 255) / 256, 256>>>(a, c, 112, 256 * 112 * 112);
    linear_strips<<<dim3(3072 / 64, 2048 / 64), 512>>>(a, b, c, 3072, 768);
    squared_norm<<<(5000000 + 255) / 256, 256>>>(a, c, 5000000);
    return finish();
}
