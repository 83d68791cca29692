__global__ void scale(float *x, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        x[i] *= 2;
}

void launch(float *x, int blocks)
{
    scale<<<16, 256>>>(x, 1 << 24); // expect: small-grid 116 of the 132 SMs
    scale<<<16, 256>>>(x, 4096);
    scale<<<1056, 256>>>(x, 1 << 24);
    scale<<<blocks, 256>>>(x, 1 << 24);
}
