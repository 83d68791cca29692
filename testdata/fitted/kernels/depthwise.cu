// A 7 x 7 depthwise convolution of 56 x 56 fp32 planes in NCHW order, padded with zeros.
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

constexpr int SIDE = 56, PLANE = SIDE * SIDE, TAPS = 7;

// One output for each thread. FIXED is the filter's width, or 0 to take it at run time.
template <int FIXED>
__global__ void depthwise_direct(const float *in, const float *w, float *out, int channels,
                                 int side, int width)
{
    const int id = blockIdx.x * 256 + threadIdx.x, x = id % side, y = id / side % side;
    const int plane = id / (side * side), taps = FIXED ? FIXED : width;
    in += plane * side * side, w += plane % channels * taps * taps;
    float sum = 0;
    for (int i = 0; i < taps; ++i)
        for (int j = 0; j < taps; ++j) {
            const int r = y + i - taps / 2, c = x + j - taps / 2;
            if (r >= 0 && r < side && c >= 0 && c < side)
                sum += in[r * side + c] * w[i * taps + j];
        }
    out[id] = sum;
}

// A block holds one plane in shared memory; each thread sums strips of ROWS outputs.
template <int ROWS>
__global__ void __launch_bounds__(224)
    depthwise_shared(const float *in, const float *w, float *out, int channels)
{
    constexpr int WIDE = SIDE + TAPS - 1;
    __shared__ float tile[WIDE][WIDE], filter[TAPS * TAPS];
    const int t = threadIdx.x, x = t % SIDE;
    in += blockIdx.x * PLANE, out += blockIdx.x * PLANE;
    if (t < TAPS * TAPS)
        filter[t] = w[blockIdx.x % channels * TAPS * TAPS + t];
    for (int i = t; i < WIDE * WIDE; i += 224) {
        const int r = i / WIDE - TAPS / 2, c = i % WIDE - TAPS / 2;
        tile[i / WIDE][i % WIDE] =
            r >= 0 && r < SIDE && c >= 0 && c < SIDE ? in[r * SIDE + c] : 0.f;
    }
    __syncthreads();
#pragma unroll 1
    for (int y = t / SIDE * ROWS; y < SIDE; y += 4 * ROWS) {
        float acc[ROWS] = {};
#pragma unroll
        for (int j = 0; j < TAPS; ++j)
#pragma unroll
            for (int i = 0; i < TAPS; ++i)
#pragma unroll
                for (int r = 0; r < ROWS; ++r)
                    acc[r] += tile[y + r + i][x + j] * filter[i * TAPS + j];
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            out[(y + r) * SIDE + x] = acc[r];
    }
}

int main()
{
    const int channels = 96, planes = 48 * channels, count = planes * PLANE;
    float *in = device_array<float>(count), *out = device_array<float>(count),
          *w = device_array<float>(channels * TAPS * TAPS);
    depthwise_direct<0><<<count / 256, 256>>>(in, w, out, channels, SIDE, TAPS);
    depthwise_direct<TAPS><<<count / 256, 256>>>(in, w, out, channels, SIDE, TAPS);
    depthwise_shared<1><<<planes, 224>>>(in, w, out, channels);
    depthwise_shared<14><<<planes, 224>>>(in, w, out, channels);
    CUDA_OK(cudaGetLastError());
    CUDA_OK(cudaDeviceSynchronize());
    return 0;
}
