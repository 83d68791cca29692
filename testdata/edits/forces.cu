using real = float;
constexpr int BODIES = 2;

__global__ void forces(const real *positions, real *out, int n, real softening)
{
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * BODIES;
    real own[BODIES][3], sum[BODIES][3] = {};
    for (int i = 0; i < BODIES * 3; i++)
        own[i / 3][i % 3] = positions[first * 3 + i];
    for (int j = 0; j < n; j++)
#pragma unroll
        for (int b = 0; b < BODIES; b++) {
            real d[3], square = softening;
            for (int k = 0; k < 3; k++) {
                d[k] = positions[j * 3 + k] - own[b][k];
                square += d[k] * d[k];
            }
            const real strength = rsqrt(square * square * square);
            for (int k = 0; k < 3; k++)
                sum[b][k] += strength * d[k];
        }
    for (int i = 0; i < BODIES * 3; i++)
        out[first * 3 + i] = sum[i / 3][i % 3];
}
