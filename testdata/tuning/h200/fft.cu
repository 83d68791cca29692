// 4,096 complex FFTs of 4,096 points, a block to each, by Stockham passes of radix RADIX in shared
// memory. PAD adds a point after every 16. The twiddles are read from a table if TABLE is set, else
// computed by __sincosf.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 128 256 512
#define THREADS 256
#endif
#ifndef RADIX // Values: 2 4 8
#define RADIX 4
#endif
#ifndef PAD // Values: 0 1
#define PAD 1
#endif
#ifndef TABLE // Values: 0 1
#define TABLE 0
#endif

constexpr int kPoints = 4096, kButterflies = kPoints / RADIX, kEach = kButterflies / THREADS;
constexpr float kAngle = -6.28318531f / kPoints, kRoot = 0.70710678f;

__host__ __device__ constexpr unsigned padded(unsigned i)
{
    return i + i / 16 * PAD;
}

// A transform of up to 8 points in registers.
template <int N> __device__ __forceinline__ void transform(float2 (&v)[N])
{
    if constexpr (N > 1) {
        float2 even[N / 2], odd[N / 2];
#pragma unroll
        for (int i = 0; i < N / 2; ++i) {
            even[i] = v[2 * i];
            odd[i] = v[2 * i + 1];
        }
        transform(even);
        transform(odd);
#pragma unroll
        for (int i = 0; i < N / 2; ++i) {
            const int eighths = i * 8 / N;
            float2 t = odd[i];
            if (eighths & 1)
                t = make_float2((t.x + t.y) * kRoot, (t.y - t.x) * kRoot);
            if (eighths & 2)
                t = make_float2(t.y, -t.x);
            v[i] = make_float2(even[i].x + t.x, even[i].y + t.y);
            v[i + N / 2] = make_float2(even[i].x - t.x, even[i].y - t.y);
        }
    }
}

__global__ void __launch_bounds__(THREADS)
    fft(const float2 *__restrict__ in, const float2 *__restrict__ twiddles,
        float2 *__restrict__ out)
{
    __shared__ float2 points[padded(kPoints)];
#pragma unroll
    for (int i = 0; i < kPoints; i += THREADS)
        points[padded(threadIdx.x) + padded(i)] = in[blockIdx.x * kPoints + threadIdx.x + i];
    __syncthreads();
#pragma unroll 1
    for (int span = 1, turn = kButterflies; span < kPoints; span *= RADIX, turn /= RADIX) {
        float2 v[kEach][RADIX];
#pragma unroll
        for (int e = 0; e < kEach; ++e) {
#pragma unroll
            for (int r = 0; r < RADIX; ++r)
                v[e][r] = points[padded(threadIdx.x) + padded(e * THREADS + r * kButterflies)];
        }
        __syncthreads();
#pragma unroll
        for (int e = 0; e < kEach; ++e) {
            const int j = e * THREADS + threadIdx.x, k = j & (span - 1);
#pragma unroll
            for (int r = 1; r < RADIX; ++r) {
                float2 w, p = v[e][r];
                if (TABLE)
                    w = twiddles[r * k * turn];
                else
                    __sincosf(r * kAngle * (k * turn), &w.y, &w.x);
                v[e][r] = make_float2(p.x * w.x - p.y * w.y, p.x * w.y + p.y * w.x);
            }
            transform(v[e]);
#pragma unroll
            for (int r = 0; r < RADIX; ++r)
                points[padded((j - k) * RADIX + k + r * span)] = v[e][r];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < kPoints; i += THREADS)
        out[blockIdx.x * kPoints + threadIdx.x + i] = points[padded(threadIdx.x) + padded(i)];
}

int main()
{
    const int batch = 4096, count = 2 * batch * kPoints;
    float *in, *out;
    float2 *twiddles;
    cudaMalloc(&in, count * sizeof(float));
    cudaMalloc(&twiddles, kPoints * sizeof(float2));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(in, 0, count * sizeof(float));
    cudaMemset(twiddles, 0, kPoints * sizeof(float2));

#ifdef TIMED
    randomise(in, count, 1);
    float2 circle[kPoints];
    for (int i = 0; i < kPoints; ++i)
        circle[i] = make_float2(cosf(kAngle * i), sinf(kAngle * i));
    cudaMemcpy(twiddles, circle, sizeof(circle), cudaMemcpyHostToDevice);
    for (Timer timer(out, count); timer.next();)
#endif
        fft<<<batch, THREADS>>>(reinterpret_cast<float2 *>(in), twiddles,
                                reinterpret_cast<float2 *>(out));
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(in);
    cudaFree(twiddles);
    cudaFree(out);
    return failed;
}
