// Audio, radio and coding kernels.
#include "common.cuh"

__constant__ float taps[64];

__global__ void fir_decimate(const float* in, float* out, int factor) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 64; ++k) sum += taps[k] * in[i * factor + k];
    out[i] = sum;
}

__global__ void split_stereo(const short2* frames, float* left, float* right, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    short2 frame = frames[i];
    left[i] = frame.x / 32768.0f;
    right[i] = frame.y / 32768.0f;
}

__global__ void haar_levels(const float* in, float* out) {
    __shared__ float level[512];
    const int t = threadIdx.x, base = blockIdx.x * 512;
    level[t] = in[base + t];
    level[t + 256] = in[base + t + 256];
    for (int width = 256; width >= 1; width /= 2) {
        __syncthreads();
        float a = 0, b = 0;
        if (t < width) a = level[2 * t], b = level[2 * t + 1];
        __syncthreads();
        if (t < width) {
            level[t] = 0.7071f * (a + b);
            out[base + width + t] = 0.7071f * (a - b);
        }
    }
    if (t == 0) out[base] = level[0];
}

__global__ void cosine_blocks(const float* image, const float* basis, float* out, int width) {
    __shared__ float cell[8][32], weight[64];
    const int tx = threadIdx.x, ty = threadIdx.y, at = (blockIdx.y * 8 + ty) * width + blockIdx.x * 32 + tx;
    cell[ty][tx] = image[at];
    if (ty < 2) weight[ty * 32 + tx] = basis[ty * 32 + tx];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 8; ++k) sum += weight[ty * 8 + k] * cell[k][tx];
    __syncthreads();
    cell[ty][tx] = sum;
    __syncthreads();
    sum = 0;
    for (int k = 0; k < 8; ++k) sum += weight[k * 8 + tx % 8] * cell[ty][tx / 8 * 8 + k];
    out[at] = sum;
}

__global__ void hamming_nearest(const uint4* queries, const uint4* codes, int* least, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 128;
    uint4 q = queries[i];
    for (int c = 0; c < count; ++c) {
        uint4 v = codes[c];
        best = min(best, __popc(q.x ^ v.x) + __popc(q.y ^ v.y) + __popc(q.z ^ v.z) + __popc(q.w ^ v.w));
    }
    least[i] = best;
}

__global__ void stream_cipher(uint4* blocks, unsigned key) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, a = i, b = key, c = ~i, d = 0x61707865;
#pragma unroll
    for (int round = 0; round < 20; ++round) {
        a += b, d ^= a, d = d << 16 | d >> 16;
        c += d, b ^= c, b = b << 12 | b >> 20;
        a += b, d ^= a, d = d << 8 | d >> 24;
        c += d, b ^= c, b = b << 7 | b >> 25;
    }
    uint4 v = blocks[i];
    blocks[i] = make_uint4(v.x ^ a, v.y ^ b, v.z ^ c, v.w ^ d);
}

__global__ void resonator_bank(const float* in, float* out, int channels, int samples) {
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    float y1 = 0, y2 = 0;
    for (int s = 0; s < samples; ++s) {
        float y = in[s * channels + c] + 1.2f * y1 - 0.5f * y2;
        out[s * channels + c] = y;
        y2 = y1;
        y1 = y;
    }
}

int main() {
    const int n = 1 << 24;
    float *a = reals<float>(n + 64), *b = reals<float>(n), *c = reals<float>(n);
    fir_decimate<<<n / 4 / 256, 256>>>(a, b, 4);
    split_stereo<<<(14400000 + 383) / 384, 384>>>((const short2*)a, b, c, 14400000);
    haar_levels<<<n / 512, 256>>>(a, b);
    cosine_blocks<<<dim3(4096 / 32, 3072 / 8), dim3(32, 8)>>>(a, c, b, 4096);
    hamming_nearest<<<512, 128>>>((const uint4*)a, (const uint4*)c, (int*)b, 2000);
    stream_cipher<<<n / 4 / 256, 256>>>((uint4*)b, 12345);
    resonator_bank<<<4096 / 64, 64>>>(a, c, 4096, 2048);
    return finish();
}
