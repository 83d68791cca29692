"""Sources with one known fault each."""

TRANSPOSE = """\
__global__ void transpose(const float *in, float *out)
{
    __shared__ float tile[32][32];
    for (int y = threadIdx.y; y < 32; y += 8)
        tile[y][threadIdx.x] = in[(blockIdx.y * 32 + y) * 4096 + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        out[(blockIdx.x * 32 + y) * 4096 + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][y];
}
void run(const float *in, float *out) { transpose<<<dim3(128, 128), dim3(32, 8)>>>(in, out); }
"""
PADDED = TRANSPOSE.replace("[32][32]", "[32][32 + 1]")

LOGISTIC = """\
__global__ void logistic(float *x)
{
    float value = x[blockIdx.x * 256 + threadIdx.x];
    for (int k = 0; k < 64; k++)
        value = 3.7 * value * (1. - value);
    x[blockIdx.x * 256 + threadIdx.x] = value;
}
void run(float *x) { logistic<<<16384, 256>>>(x); }
"""

PRODUCT = """\
__global__ void product(const float *a, const float *b, float *c, int n, int depth)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, col = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < depth; k++)
        sum += a[row * depth + k] * b[k * n + col];
    c[row * n + col] = sum;
}
void run(float *x, int n, int depth) { product<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(x, x, x, n, depth); }
"""

TWICE = """\
__global__ void twice(float *x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }
void run(float *x) { twice<<<4096, THREADS>>>(x); }
"""
GOOD = TWICE.replace("THREADS", "256")
BAD = TWICE.replace("THREADS", "2048")

HEAVY = """\
#include "mix.cuh"
__global__ void heavy(float *x, int rounds) { mix<2, EXTRA>(x, rounds); }
void run(float *x) { heavy<<<4096, 1024>>>(x, 100); }
"""


def rules_of(report):
    return sorted(finding["rule"] for finding in report["findings"] if finding["severity"] != "note")
