// A line is priced as a whole, but the tried edit shows how little of it is in FP64.
__global__ void mostly_float(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = x[i];
#pragma unroll 1
    for (int step = 0; step < 64; step++)
        v = 0.1 * powf(powf(powf(v, v), v), v); // expect: note implicit-double
    x[i] = v;
}

__global__ void mostly_double(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = x[i];
#pragma unroll 1
    for (int step = 0; step < 64; step++)
        v = 0.1 * v + 0.3; // expect: warning implicit-double
    x[i] = v;
}

void iterate(float *x)
{
    mostly_float<<<4096, 256>>>(x);
    mostly_double<<<4096, 256>>>(x);
}
