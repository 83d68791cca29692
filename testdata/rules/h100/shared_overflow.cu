// The tile fits as float; the switch to double takes it past 48 KB.
template <typename Real> __global__ void smooth(Real *x)
{
    __shared__ Real tile[8192]; // expect: shared-overflow 'tile' 64 KB
    for (int i = threadIdx.x; i < 8192; i += 256)
        tile[i] = x[blockIdx.x * 8192 + i];
    __syncthreads();
    for (int i = threadIdx.x; i < 8192; i += 256)
        x[blockIdx.x * 8192 + i] = tile[i] + tile[8191 - i];
}

__global__ void at_the_limit(float *x)
{
    __shared__ float tile[12288];
    for (int i = threadIdx.x; i < 12288; i += 256)
        tile[i] = x[blockIdx.x * 12288 + i];
    __syncthreads();
    x[blockIdx.x * 12288 + threadIdx.x] = tile[12287 - threadIdx.x];
}

template <int Variant> __global__ void staged(float *x)
{
    __shared__ float head[1024];
    extern __shared__ float rest[];
    int i = blockIdx.x * 256 + threadIdx.x;
    head[threadIdx.x] = rest[threadIdx.x] = x[i];
    __syncthreads();
    x[i] = head[255 - threadIdx.x] + rest[threadIdx.x ^ 32];
}

__global__ void opted_in(float *x)
{
    extern __shared__ float rest[];
    int i = blockIdx.x * 256 + threadIdx.x;
    rest[threadIdx.x] = x[i];
    __syncthreads();
    x[i] = rest[255 - threadIdx.x];
}

void launch(float *x, double *y, int bytes)
{
    smooth<<<1024, 256>>>(x);
    smooth<<<1024, 256>>>(y);
    at_the_limit<<<1024, 256>>>(x);

    staged<0><<<1024, 256, 44 * 1024>>>(x);
    staged<1><<<1024, 256, 45 * 1024>>>(x); // expect: shared-overflow without an opt-in
    staged<2><<<1024, 256, bytes>>>(x);

    cudaFuncSetAttribute(opted_in, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 * 1024);
    opted_in<<<1024, 256, 100 * 1024>>>(x);
    opted_in<<<1024, 256, 101 * 1024>>>(x); // expect: shared-overflow opted in to
    opted_in<<<1024, 256, 228 * 1024>>>(x); // expect: shared-overflow 227 KB
}
