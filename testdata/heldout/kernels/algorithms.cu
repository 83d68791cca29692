// Sorting, transforms, graph and linear-algebra steps.
#include "common.cuh"

__global__ void bitonic_block(float* keys) {
    __shared__ float cell[1024];
    const unsigned t = threadIdx.x;
    cell[t] = keys[blockIdx.x * 1024 + t];
    cell[t + 512] = keys[blockIdx.x * 1024 + t + 512];
    for (unsigned size = 2; size <= 1024; size *= 2)
        for (unsigned gap = size / 2; gap > 0; gap /= 2) {
            __syncthreads();
            unsigned at = 2 * t - (t & (gap - 1));
            float low = fminf(cell[at], cell[at + gap]), high = fmaxf(cell[at], cell[at + gap]);
            bool rising = (at & size) == 0;
            cell[at] = rising ? low : high;
            cell[at + gap] = rising ? high : low;
        }
    __syncthreads();
    keys[blockIdx.x * 1024 + t] = cell[t];
    keys[blockIdx.x * 1024 + t + 512] = cell[t + 512];
}

__global__ void fft_pass(const float2* in, float2* out, int span, int half) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, k = i & (span - 1);
    float s, c;
    __sincosf(-3.14159265f * k / span, &s, &c);
    float2 a = in[i], b = in[i + half], w = make_float2(b.x * c - b.y * s, b.x * s + b.y * c);
    out[2 * i - k] = make_float2(a.x + w.x, a.y + w.y);
    out[2 * i - k + span] = make_float2(a.x - w.x, a.y - w.y);
}

__global__ void bit_reverse(const float* in, float* out, int bits) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[__brev(i) >> (32 - bits)];
}

__global__ void shortest_paths_step(float* distance, int via, int n) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    distance[i * n + j] = fminf(distance[i * n + j], distance[i * n + via] + distance[via * n + j]);
}

template <int DIMS>
__global__ void nearest_centre(const float* points, const float* centres, int* label, int n, int count) {
    extern __shared__ float staged[];
    for (int k = threadIdx.x; k < count * DIMS; k += blockDim.x) staged[k] = centres[k];
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float p[DIMS], least = 1e30f;
    for (int d = 0; d < DIMS; ++d) p[d] = points[d * n + i];
    for (int c = 0; c < count; ++c) {
        float sum = 0;
        for (int d = 0; d < DIMS; ++d) sum += (p[d] - staged[c * DIMS + d]) * (p[d] - staged[c * DIMS + d]);
        best = sum < least ? c : best;
        least = fminf(sum, least);
    }
    label[i] = best;
}

__global__ void batched_4x4(const float* a, const float* b, float* c) {
    int base = 16 * (blockIdx.x * blockDim.x + threadIdx.x);
    float left[16], right[16];
    for (int k = 0; k < 16; ++k) left[k] = a[base + k], right[k] = b[base + k];
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j) {
            float sum = 0;
            for (int k = 0; k < 4; ++k) sum += left[4 * i + k] * right[4 * k + j];
            c[base + 4 * i + j] = sum;
        }
}

__global__ void dot_one_block(const double* a, const double* b, double* result, int n) {
    __shared__ double part[1024];
    double sum = 0;
    for (int i = threadIdx.x; i < n; i += 1024) sum += a[i] * b[i];
    part[threadIdx.x] = sum;
    for (int gap = 512; gap > 0; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap) part[threadIdx.x] += part[threadIdx.x + gap];
    }
    if (threadIdx.x == 0) *result = part[0];
}

__global__ void gram_tiled(const double* a, double* c, int n, int depth) {
    __shared__ double left[16][17], right[16][17];
    const int tx = threadIdx.x, ty = threadIdx.y;
    double sum = 0;
    for (int k0 = 0; k0 < depth; k0 += 16) {
        left[ty][tx] = a[(blockIdx.y * 16 + ty) * depth + k0 + tx];
        right[ty][tx] = a[(blockIdx.x * 16 + ty) * depth + k0 + tx];
        __syncthreads();
        for (int k = 0; k < 16; ++k) sum += left[ty][k] * right[tx][k];
        __syncthreads();
    }
    c[(blockIdx.y * 16 + ty) * n + blockIdx.x * 16 + tx] = sum;
}

int main() {
    const int n = 1 << 24;
    float *a = reals<float>(2 * n), *b = reals<float>(2 * n), *c = reals<float>(n);
    double *x = reals<double>(1 << 22), *y = reals<double>(1 << 22);
    bitonic_block<<<4096, 512>>>(c);
    fft_pass<<<n / 2 / 256, 256>>>((const float2*)a, (float2*)b, 2, n / 2);
    bit_reverse<<<(1 << 22) / 256, 256>>>(a, b, 22);
    shortest_paths_step<<<dim3(128, 128), dim3(16, 16)>>>(a, 77, 2048);
    nearest_centre<16><<<(1 << 20) / 256, 256, 64 * 16 * sizeof(float)>>>(a, c, (int*)b, 1 << 20, 64);
    batched_4x4<<<(1 << 20) / 128, 128>>>(a, c, b);
    dot_one_block<<<1, 1024>>>(x, y, (double*)b, 1 << 20);
    gram_tiled<<<dim3(96, 96), dim3(16, 16)>>>(x, y, 1536, 512);
    return finish();
}
