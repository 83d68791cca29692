// 16,384 interleaved tridiagonal systems of 512 unknowns, by the Thomas algorithm. A thread solves
// VECTOR adjacent systems, and loads AHEAD equations before it uses the first.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 32 128 256
#define THREADS 128
#endif
#ifndef VECTOR // Values: 1 2 4
#define VECTOR 1
#endif
#ifndef AHEAD // Values: 1 2 4 8
#define AHEAD 4
#endif

struct alignas(4 * VECTOR) Pack {
    float at[VECTOR];
};

// Adding 4 to the diagonal makes it dominant. The forward sweep leaves its results in ratios and
// out.
__global__ void __launch_bounds__(THREADS)
    tridiagonal(const Pack *__restrict__ lower, const Pack *__restrict__ diagonal,
                const Pack *__restrict__ upper, const Pack *__restrict__ right,
                Pack *__restrict__ ratios, Pack *__restrict__ out, int n, int pitch)
{
    const int system = blockIdx.x * THREADS + threadIdx.x;
    Pack ratio = {}, value = {};
#pragma unroll 1
    for (int first = 0; first < n; first += AHEAD) {
        Pack a[AHEAD], b[AHEAD], c[AHEAD], d[AHEAD];
#pragma unroll
        for (int i = 0; i < AHEAD; ++i) {
            const int at = (first + i) * pitch + system;
            a[i] = lower[at];
            b[i] = diagonal[at];
            c[i] = upper[at];
            d[i] = right[at];
        }
#pragma unroll
        for (int i = 0; i < AHEAD; ++i) {
#pragma unroll
            for (int v = 0; v < VECTOR; ++v) {
                const float scale = __fdividef(1.0f, 4 + b[i].at[v] - a[i].at[v] * ratio.at[v]);
                ratio.at[v] = c[i].at[v] * scale;
                value.at[v] = (d[i].at[v] - a[i].at[v] * value.at[v]) * scale;
            }
            ratios[(first + i) * pitch + system] = ratio;
            out[(first + i) * pitch + system] = value;
        }
    }
    value = {};
#pragma unroll 1
    for (int last = n - 1; last >= 0; last -= AHEAD) {
        Pack c[AHEAD], d[AHEAD];
#pragma unroll
        for (int i = 0; i < AHEAD; ++i) {
            c[i] = ratios[(last - i) * pitch + system];
            d[i] = out[(last - i) * pitch + system];
        }
#pragma unroll
        for (int i = 0; i < AHEAD; ++i) {
#pragma unroll
            for (int v = 0; v < VECTOR; ++v)
                value.at[v] = d[i].at[v] - c[i].at[v] * value.at[v];
            out[(last - i) * pitch + system] = value;
        }
    }
}

int main()
{
    const int systems = 16384, n = 512, count = systems * n;
    float *lower, *diagonal, *upper, *right, *ratios, *out;
    cudaMalloc(&lower, count * sizeof(float));
    cudaMalloc(&diagonal, count * sizeof(float));
    cudaMalloc(&upper, count * sizeof(float));
    cudaMalloc(&right, count * sizeof(float));
    cudaMalloc(&ratios, count * sizeof(float));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(lower, 0, count * sizeof(float));
    cudaMemset(diagonal, 0, count * sizeof(float));
    cudaMemset(upper, 0, count * sizeof(float));
    cudaMemset(right, 0, count * sizeof(float));

    const int pitch = systems / VECTOR;
#ifdef TIMED
    randomise(lower, count, 1);
    randomise(diagonal, count, 2);
    randomise(upper, count, 3);
    randomise(right, count, 4);
    for (Timer timer(out, count); timer.next();)
#endif
        tridiagonal<<<pitch / THREADS, THREADS>>>(
            reinterpret_cast<Pack *>(lower), reinterpret_cast<Pack *>(diagonal),
            reinterpret_cast<Pack *>(upper), reinterpret_cast<Pack *>(right),
            reinterpret_cast<Pack *>(ratios), reinterpret_cast<Pack *>(out), n, pitch);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(lower);
    cudaFree(diagonal);
    cudaFree(upper);
    cudaFree(right);
    cudaFree(ratios);
    cudaFree(out);
    return failed;
}
