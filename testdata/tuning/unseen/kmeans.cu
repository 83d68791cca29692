// Finds the nearest of 512 centres for each of 393,216 points of 16 floats. A thread keeps POINTS
// points in registers. The centres are read in loads of WIDTH floats, from shared memory CHUNK at a
// time, or from global memory if CHUNK is 0.
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 32 128 512
#define THREADS 128
#endif
#ifndef POINTS // Values: 1 2 8
#define POINTS 2
#endif
#ifndef WIDTH // Values: 1 4
#define WIDTH 4
#endif
#ifndef CHUNK // Values: 0 32 512
#define CHUNK 32
#endif

constexpr int kFeatures = 16, kPacks = kFeatures / WIDTH;

struct alignas(4 * WIDTH) Pack {
    float at[WIDTH];
};

// The points are [feature][point] and the centres [centre][feature]. The labels are floats.
__global__ void kmeans(const float *__restrict__ points, const Pack *__restrict__ centres,
                       float *__restrict__ labels, int count, int clusters)
{
    const int point = blockIdx.x * THREADS * POINTS + threadIdx.x;
    float own[POINTS][kFeatures], least[POINTS];
    int nearest[POINTS] = {};
#pragma unroll
    for (int p = 0; p < POINTS; ++p) {
        least[p] = 1e30f;
#pragma unroll
        for (int f = 0; f < kFeatures; ++f)
            own[p][f] = points[f * count + point + p * THREADS];
    }

    const int chunk = CHUNK ? CHUNK : clusters;
    for (int first = 0; first < clusters; first += chunk) {
#if CHUNK
        __shared__ Pack table[CHUNK * kPacks];
        __syncthreads();
        for (int i = threadIdx.x; i < CHUNK * kPacks; i += THREADS)
            table[i] = centres[first * kPacks + i];
        __syncthreads();
#else
        const Pack *table = centres;
#endif
#pragma unroll 1
        for (int c = 0; c < chunk; ++c) {
            float sum[POINTS] = {};
#pragma unroll
            for (int i = 0; i < kPacks; ++i) {
                const Pack pack = table[c * kPacks + i];
#pragma unroll
                for (int f = 0; f < WIDTH; ++f) {
#pragma unroll
                    for (int p = 0; p < POINTS; ++p) {
                        const float gap = own[p][i * WIDTH + f] - pack.at[f];
                        sum[p] = fmaf(gap, gap, sum[p]);
                    }
                }
            }
#pragma unroll
            for (int p = 0; p < POINTS; ++p) {
                nearest[p] = sum[p] < least[p] ? first + c : nearest[p];
                least[p] = fminf(sum[p], least[p]);
            }
        }
    }
#pragma unroll
    for (int p = 0; p < POINTS; ++p)
        labels[point + p * THREADS] = nearest[p];
}

int main()
{
    const int count = 393216, clusters = 512;
    float *points, *centres, *out;
    cudaMalloc(&points, kFeatures * count * sizeof(float));
    cudaMalloc(&centres, clusters * kFeatures * sizeof(float));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(points, 0, kFeatures * count * sizeof(float));
    cudaMemset(centres, 0, clusters * kFeatures * sizeof(float));

    const int blocks = count / (THREADS * POINTS);
    Pack *packs = reinterpret_cast<Pack *>(centres);
#ifdef TIMED
    randomise(points, kFeatures * count, 1);
    randomise(centres, clusters * kFeatures, 2);
    for (Timer timer(out, count); timer.next();)
#endif
        kmeans<<<blocks, THREADS>>>(points, packs, out, count, clusters);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(points);
    cudaFree(centres);
    cudaFree(out);
    return failed;
}
