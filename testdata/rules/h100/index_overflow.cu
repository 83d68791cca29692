__global__ void widened_too_late(char *x)
{
    size_t i = blockIdx.x * blockDim.x + threadIdx.x; // expect: index-overflow 4,294,967,295
    x[i] = 1;
}

__global__ void widened_in_time(char *x)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = 1;
}

__global__ void rows(char *x, int width)
{
    int row = blockIdx.x;
    x[row * width + (int)threadIdx.x] = 1; // expect: index-overflow 2,147,483,647
}

// Every index below n fits; the last increment does not.
__global__ void last_stride(char *x, int n)
{
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) // expect: index-overflow
        x[i] = 1;
}

__global__ void strides_that_fit(char *x, int n)
{
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        x[i] = 1;
}

// A hash is meant to wrap.
__global__ void hashed(unsigned *x)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = x[(i * 2654435761u) >> 27] + i * 2654435761u;
}

void launch(char *x, unsigned *y)
{
    widened_too_late<<<5000000, 1024>>>(x);
    widened_in_time<<<5000000, 1024>>>(x);
    rows<<<65536, 256>>>(x, 65536);
    last_stride<<<65536, 256>>>(x, 2147483000);
    strides_that_fit<<<65536, 256>>>(x, 2000000000);
    hashed<<<4096, 256>>>(y);
}
