// Index arithmetic and loop shapes that are hard to extrapolate.
#include <cuda_runtime.h>

// Every float in it is about 0.75, and every double is small and positive.
template <typename T>
static T* filled(size_t count) {
    T* device;
    cudaMalloc(&device, count * sizeof(T));
    cudaMemset(device, 0x3f, count * sizeof(T));
    return device;
}

__global__ void flat_crop(const float* in, float* out, int width, int pitch, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[(i / width + 3) * pitch + i % width + 5];
}

__global__ void flat_permute(const float* in, float* out, int channels, int pixels, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int c = i % channels, p = i / channels % pixels, image = i / (channels * pixels);
        out[i] = in[(image * channels + c) * pixels + p];
    }
}

__global__ void lower_times_vector(const float* m, const float* x, float* y, int n) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= n) return;
    float sum = 0;
    for (int c = 0; c <= r; ++c) sum += m[c * n + r] * x[c];
    y[r] = sum;
}

__global__ void upper_half(const float* in, float* out, int n) {
    int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
    if (c < n && r < n && c >= r) out[r * n + c] = 2 * in[r * n + c];
}

__global__ void causal_rows(const float* scores, float* sums, int n) {
    int r = blockIdx.x;
    float sum = 0;
    for (int c = threadIdx.x; c <= r; c += blockDim.x) sum += __expf(scores[(size_t)r * n + c]);
    for (int d = 16; d; d >>= 1) sum += __shfl_down_sync(~0u, sum, d);
    if (threadIdx.x % 32 == 0) atomicAdd(&sums[r], sum);
}

__global__ void periodic_laplace(const float* u, float* v, int nx, int ny) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= nx || y >= ny) return;
    v[y * nx + x] = u[y * nx + (x + 1) % nx] + u[y * nx + (x + nx - 1) % nx] + u[(y + 1) % ny * nx + x] +
                    u[(y + ny - 1) % ny * nx + x] - 4 * u[y * nx + x];
}

__global__ void bit_reversal(const float2* in, float2* out, int bits) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[__brev(i) >> (32 - bits)];
}

__global__ void butterfly_pass(float* data, int distance) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, partner = i ^ distance;
    if (partner > i) {
        float a = data[i], b = data[partner];
        data[i] = fminf(a, b);
        data[partner] = fmaxf(a, b);
    }
}

__global__ void resize_bilinear(const float* in, float* out, int in_w, int in_h, int w, int h, float scale) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    float fx = x * scale, fy = y * scale;
    int x0 = (int)floorf(fx), y0 = (int)floorf(fy), x1 = min(x0 + 1, in_w - 1), y1 = min(y0 + 1, in_h - 1);
    float a = fx - x0, b = fy - y0;
    out[y * w + x] = (1 - b) * ((1 - a) * in[y0 * in_w + x0] + a * in[y0 * in_w + x1]) +
                     b * ((1 - a) * in[y1 * in_w + x0] + a * in[y1 * in_w + x1]);
}

__global__ void padded_convolution(const float* in, const float* taps, float* out, int w, int h, int channels, int k) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    float sum = 0;
    for (int c = 0; c < channels; ++c)
        for (int j = 0; j < k; ++j)
            for (int i = 0; i < k; ++i) {
                int sx = x + i - k / 2, sy = y + j - k / 2;
                if (sx >= 0 && sx < w && sy >= 0 && sy < h)
                    sum += in[(c * h + sy) * w + sx] * taps[((blockIdx.z * channels + c) * k + j) * k + i];
            }
    out[(blockIdx.z * h + y) * w + x] = sum;
}

__global__ void pool_pairs(const float* in, float* out, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w / 2 || y >= h / 2) return;
    const float* p = in + 2 * y * w + 2 * x;
    out[y * (w / 2) + x] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[w], p[w + 1]));
}

__global__ void chunk_per_thread(const float* in, float* out, int chunk, int n) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int i = t * chunk; i < min(n, (t + 1) * chunk); ++i) sum += in[i];
    out[t] = sum;
}

__global__ void march_planes(const double* __restrict__ u, double* __restrict__ v, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x >= n - 1 || y >= n - 1) return;
    for (int z = 1; z < n - 1; ++z) {
        int at = (z * n + y) * n + x;
        v[at] = u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n] - 6 * u[at];
    }
}

__global__ void ragged_stride(const float* in, float* out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = in[n - 1 - i];
}

__global__ void filter_run(const float* __restrict__ in, const float* __restrict__ taps, float* out, int count, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int k = 0; k < count; ++k) sum += taps[k] * in[i + k];
    out[i] = sum;
}

int main() {
    float *a = filled<float>(1 << 25), *b = filled<float>(1 << 25), *c = filled<float>(1 << 20);
    flat_crop<<<(3001 * 2000 + 255) / 256, 256>>>(a, b, 3001, 3100, 3001 * 2000);
    flat_permute<<<2048, 256>>>(a, b, 3, 224 * 224, 64 * 3 * 224 * 224);
    lower_times_vector<<<(5000 + 127) / 128, 128>>>(a, c, b, 5000);
    upper_half<<<dim3(157, 625), dim3(32, 8)>>>(a, b, 5000);
    causal_rows<<<4096, 128>>>(a, c, 4096);
    periodic_laplace<<<dim3(188, 125), dim3(16, 16)>>>(a, b, 3002, 2000);
    bit_reversal<<<(1 << 22) / 256, 256>>>((const float2*)a, (float2*)b, 22);
    butterfly_pass<<<(1 << 24) / 256, 256>>>(b, 4);
    resize_bilinear<<<dim3(80, 180), dim3(32, 8)>>>(a, b, 3840, 2160, 2560, 1440, 1.5f);
    padded_convolution<<<dim3(7, 7, 32), dim3(16, 16)>>>(a, c, b, 110, 110, 16, 3);
    pool_pairs<<<dim3(64, 256), dim3(32, 8)>>>(a, b, 4096, 4096);
    chunk_per_thread<<<2048, 128>>>(a, b, 37, 9600000);
    march_planes<<<dim3(7, 50), dim3(32, 4)>>>((const double*)a, (double*)b, 200);
    ragged_stride<<<500, 192>>>(a, b, 10000019);
    filter_run<<<8192, 256>>>(a, c, b, 31, 1 << 21);
    return cudaDeviceSynchronize();
}
