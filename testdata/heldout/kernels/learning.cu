// Pieces of a neural network's training step.
#include <cuda_fp16.h>

#include "common.cuh"

__global__ void adam_step(float* weight, const float* gradient, float* mean, float* variance, float rate, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float g = gradient[i], m = 0.9f * mean[i] + 0.1f * g, v = 0.999f * variance[i] + 0.001f * g * g;
    mean[i] = m;
    variance[i] = v;
    weight[i] -= rate * m / (sqrtf(v) + 1e-8f);
}

__global__ void gelu_bias_half(const __half* in, const __half* bias, __half* out, int cols, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float x = __half2float(in[i]) + __half2float(bias[i % cols]);
        out[i] = __float2half(0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x))));
    }
}

__global__ void rotary_embed(float2* q, int heads, int pairs) {
    int token = blockIdx.x, head = blockIdx.y * blockDim.y + threadIdx.y, k = threadIdx.x;
    float s, c;
    __sincosf(token * __expf(-9.21f * k / pairs), &s, &c);
    float2& v = q[(token * heads + head) * pairs + k];
    v = make_float2(v.x * c - v.y * s, v.x * s + v.y * c);
}

__global__ void nchw_to_nhwc(const float* in, float* out, int channels, int pixels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int c = i % channels, p = i / channels % pixels, n = i / channels / pixels;
    out[i] = in[(n * channels + c) * pixels + p];
}

__global__ void attention_scores(const float* q, const float* k, float* scores, int tokens, int depth) {
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y, head = blockIdx.z;
    if (col > row) return;
    const float *a = q + (head * tokens + row) * depth, *b = k + (head * tokens + col) * depth;
    float dot = 0;
    for (int d = 0; d < depth; ++d) dot += a[d] * b[d];
    scores[(head * tokens + row) * tokens + col] = dot * 0.125f;
}

__global__ void bias_gradient(const float* upstream, float* gradient, int rows_per_block, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int r = 0; r < rows_per_block; ++r) sum += upstream[(blockIdx.y * rows_per_block + r) * cols + col];
    atomicAdd(&gradient[col], sum);
}

__global__ void conv3x3_direct(const float* __restrict__ in, const float* __restrict__ filters, float* __restrict__ out,
                               int channels, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, f = blockIdx.z;
    float sum = 0;
    for (int c = 0; c < channels; ++c)
        for (int j = 0; j < 3; ++j)
            for (int i = 0; i < 3; ++i)
                sum += in[(c * (side + 2) + y + j) * (side + 2) + x + i] * filters[((f * channels + c) * 3 + j) * 3 + i];
    out[(f * side + y) * side + x] = fmaxf(sum, 0);
}

// Data-dependent: the token picks the row.
__global__ void embedding_rows(const float4* table, const int* tokens, float4* out) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = table[tokens[blockIdx.x] * blockDim.x + threadIdx.x];
}

int main() {
    const int n = 12000000, large = 1 << 25;
    float *a = reals<float>(large), *b = reals<float>(large), *c = reals<float>(n), *d = reals<float>(n);
    __half *x = reals<__half>(large), *y = reals<__half>(large), *bias = reals<__half>(3072);
    adam_step<<<(n + 511) / 512, 512>>>(a, b, c, d, 1e-3f, n);
    gelu_bias_half<<<2048, 256>>>(x, bias, y, 3072, 8192 * 3072);
    rotary_embed<<<dim3(4096, 8), dim3(64, 4)>>>((float2*)a, 32, 64);
    nchw_to_nhwc<<<64 * 96 * 3136 / 256, 256>>>(a, b, 96, 3136);
    attention_scores<<<dim3(4, 512, 12), 128>>>(c, d, b, 512, 64);
    bias_gradient<<<dim3(3072 / 128, 128), 128>>>(a, c, 64, 3072);
    conv3x3_direct<<<dim3(4, 16, 64), dim3(32, 8)>>>(a, c, b, 32, 128);
    int* tokens = integers<int>(16384, 40000);
    embedding_rows<<<16384, 192>>>((const float4*)a, tokens, (float4*)b);
    return finish();
}
