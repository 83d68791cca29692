__device__ float rise(float x)
{
    for (int k = 0; k < 256; k++)
        x = x * x + 0.25f;
    return x;
}

__device__ float fall(float x)
{
    for (int k = 0; k < 200; k++)
        x = (x - 1.5f) * x;
    return x;
}

__global__ void by_lane(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i];
    if (threadIdx.x % 2 == 0) // expect: divergent-branch 100% of the warps
        value = rise(value);
    else
        value = fall(value);
    x[i] = value;
}

__global__ void by_warp(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = threadIdx.x / 32 % 2 == 0 ? rise(x[i]) : fall(x[i]);
}

__global__ void by_data(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = x[i] > 0 ? rise(x[i]) : fall(x[i]);
}

// Every warp has idle lanes, but the branch is a bounds check.
__global__ void narrow_rows(float *x, int width)
{
    if (threadIdx.x < width)
        x[blockIdx.x * 32 + threadIdx.x] = rise(rise(rise(x[blockIdx.x * 32 + threadIdx.x])));
}

__global__ void cheap_paths(float *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = threadIdx.x % 2 ? x[i] + 1 : x[i] * 2;
}

void launch(float *x)
{
    by_lane<<<16384, 256>>>(x);
    by_warp<<<16384, 256>>>(x);
    by_data<<<16384, 256>>>(x);
    narrow_rows<<<16384, 32>>>(x, 20);
    cheap_paths<<<16384, 256>>>(x);
}
