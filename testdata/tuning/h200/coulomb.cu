// The Coulomb potential of 3,584 atoms on a plane of 512 x 512 points. A thread takes POINTS points
// of one row, and reads the atoms from global (SOURCE 0), shared (1) or constant memory (2).
#ifdef TIMED
#include "../harness.cuh"
#endif

#ifndef THREADS // Values: 32 128 512
#define THREADS 128
#endif
#ifndef POINTS // Values: 1 4 16
#define POINTS 4
#endif
#ifndef SOURCE // Values: 0 1 2
#define SOURCE 1
#endif
#ifndef UNROLL // Values: 1 8
#define UNROLL 8
#endif

constexpr int kAtoms = 3584;
constexpr int kUnroll = UNROLL;

#if SOURCE == 2
__constant__ float4 table[kAtoms];
#endif

// An atom is x, y, z and its charge.
__global__ void coulomb(const float4 *__restrict__ atoms, float *__restrict__ out, int n)
{
    const int thread = blockIdx.x * THREADS + threadIdx.x, across = n / POINTS;
    const int row = thread / across, col = thread % across;
    const float spacing = 2.0f / n, y = row * spacing - 1;
    float x[POINTS], sum[POINTS] = {};
#pragma unroll
    for (int p = 0; p < POINTS; ++p)
        x[p] = (col + p * across) * spacing - 1;

    constexpr int kChunk = SOURCE == 1 ? THREADS : kAtoms;
#pragma unroll 1
    for (int first = 0; first < kAtoms; first += kChunk) {
#if SOURCE == 0
        const float4 *table = atoms;
#elif SOURCE == 1
        __shared__ float4 table[kChunk];
        __syncthreads();
        table[threadIdx.x] = atoms[first + threadIdx.x];
        __syncthreads();
#endif
#pragma unroll kUnroll
        for (int i = 0; i < kChunk; ++i) {
            const float4 atom = table[i];
            const float dy = y - atom.y, aside = dy * dy + (atom.z * atom.z + 1e-3f);
#pragma unroll
            for (int p = 0; p < POINTS; ++p) {
                const float dx = x[p] - atom.x;
                sum[p] += atom.w * rsqrtf(dx * dx + aside);
            }
        }
    }
#pragma unroll
    for (int p = 0; p < POINTS; ++p)
        out[row * n + col + p * across] = sum[p];
}

int main()
{
    const int n = 512;
    float *atoms, *out;
    cudaMalloc(&atoms, 4 * kAtoms * sizeof(float));
    cudaMalloc(&out, n * n * sizeof(float));
    cudaMemset(atoms, 0, 4 * kAtoms * sizeof(float));

    const int blocks = n * n / (THREADS * POINTS);
#ifdef TIMED
    randomise(atoms, 4 * kAtoms, 1);
#endif
#if SOURCE == 2
    cudaMemcpyToSymbol(table, atoms, sizeof(table), 0, cudaMemcpyDeviceToDevice);
#endif
#ifdef TIMED
    for (Timer timer(out, n * n); timer.next();)
#endif
        coulomb<<<blocks, THREADS>>>(reinterpret_cast<float4 *>(atoms), out, n);
    const bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaFree(atoms);
    cudaFree(out);
    return failed;
}
