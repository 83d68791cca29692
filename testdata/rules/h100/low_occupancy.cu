__device__ void relay(float *x, float *table)
{
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    table[threadIdx.x] = x[i];
    __syncthreads();
    x[i] = table[blockDim.x - 1 - threadIdx.x];
}

__global__ void starved(float *x) // expect: low-occupancy 48,000 B of shared memory
{
    __shared__ float table[12000];
    relay(x, table);
}

__global__ void shared_by_many(float *x)
{
    __shared__ float table[12000];
    relay(x, table);
}

// As few warps, but each has eight independent chains of arithmetic.
__global__ void busy(float *x)
{
    __shared__ float table[12000];
    relay(x, table);
    float values[8];
    for (int j = 0; j < 8; j++)
        values[j] = table[j];
    for (int k = 0; k < 4096; k++)
        for (int j = 0; j < 8; j++)
            values[j] = values[j] * values[j] + 0.25f;
    for (int j = 0; j < 8; j++)
        x[j * 1048576 + blockIdx.x * 128 + threadIdx.x] = values[j];
}

void launch(float *x)
{
    starved<<<262144, 64>>>(x);
    shared_by_many<<<32768, 512>>>(x);
    busy<<<8192, 128>>>(x);
}
