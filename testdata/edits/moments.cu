using real = float;
constexpr int FEATURES = 6;

__global__ void moments(const real *samples, real *out, int n)
{
    real sums[FEATURES][FEATURES] = {};
    for (int s = threadIdx.x; s < n; s += blockDim.x) {
        real x[FEATURES];
        for (int i = 0; i < FEATURES; i++)
            x[i] = samples[i * n + s];
#pragma unroll
        for (int i = 0; i < FEATURES; i++)
#pragma unroll
            for (int j = 0; j < FEATURES; j++)
                sums[i][j] += x[i] * x[j] * (j <= i ? 1 : x[0]);
    }
#pragma unroll
    for (int i = 0; i < FEATURES * FEATURES; i++)
        atomicAdd(out + i, sums[i / FEATURES][i % FEATURES]);
}
